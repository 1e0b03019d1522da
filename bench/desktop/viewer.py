"""A window with no tree, which shows the picture that each line of input names."""

import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

PAINT_MS = 300


def show(*_):
    image.set_from_file(sys.stdin.readline().strip())
    GLib.timeout_add(PAINT_MS, lambda: print("true", flush=True))
    return True


image = Gtk.Image()
window = Gtk.Window(title="Viewer", decorated=False, default_width=1280, default_height=800, child=image)
window.show_all()
GLib.io_add_watch(sys.stdin, GLib.IO_IN, show)
Gtk.main()
