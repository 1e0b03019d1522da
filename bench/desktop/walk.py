"""Walks one application with pyatspi for each line of input, and prints the time and the visible controls."""

import json
import sys
import time

import pyatspi

CONTROLS = {
    "push button", "toggle button", "check box", "radio button", "text", "password text", "combo box", "slider",
    "spin button", "menu", "menu item", "page tab", "link",
}  # fmt: skip


def walk(node, found):
    role, name = node.getRoleName(), node.name
    if node.getState().contains(pyatspi.STATE_SHOWING) and role in CONTROLS:
        found.append({"role": role, "name": name, "box": list(node.queryComponent().getExtents(pyatspi.DESKTOP_COORDS))})
    for child in node:
        if child:
            walk(child, found)
    return found


for line in sys.stdin:
    start = time.perf_counter()
    app = next(app for app in pyatspi.Registry.getDesktop(0) if app.get_process_id() == int(line))
    controls = walk(app, [])
    print(json.dumps({"ms": (time.perf_counter() - start) * 1000, "controls": controls}), flush=True)
