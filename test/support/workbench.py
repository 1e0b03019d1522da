"""A GTK 3 window that prints what really happens to it, one JSON value a line."""

import json
import os
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk


def report(fact):
    print(json.dumps(fact), flush=True)


def button(label, action=None):
    widget = Gtk.Button(label=label)
    if action:
        widget.connect("clicked", lambda _: action())
    return widget


def row(*widgets):
    box = Gtk.Box(spacing=8)
    for widget in widgets:
        box.add(widget)
    return box


def labelled(name, widget):
    label = Gtk.Label(label=name)
    label.set_mnemonic_widget(widget)
    return row(label, widget)


def field(name, **properties):
    entry = Gtk.Entry(**properties)
    entry.connect("activate", lambda _: report([name, entry.get_text()]))
    return labelled(name, entry)


def say(text):
    status.set_text(text)
    report(text)


def ask():
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, title="Confirm", text="Really erase?", buttons=Gtk.ButtonsType.YES_NO)
    say("erased" if dialog.run() == Gtk.ResponseType.YES else "kept")
    dialog.destroy()


def reverse():
    for label, text in zip(people, [label.get_text() for label in reversed(people)]):
        label.set_text(text)


def draw(_area, context):
    context.set_source_rgb(1, 1, 1)
    context.paint()
    context.set_source_rgb(0, 0, 0)
    context.set_font_size(16)
    for x, text in [(10, "Launch"), (150, "Hangar"), (280, launches[-1])]:
        context.move_to(x, 28)
        context.show_text(text)


def on_canvas_press(area, event):
    if event.x < 100:
        launches.append("Airborne")
        report("launch")
        area.queue_draw()


def debounced_form():
    """Like GTK's file dialog, it enables its default button only once typing has paused."""
    entry, load = Gtk.Entry(activates_default=True), button("Load", lambda: report(["loaded", entry.get_text()]))
    load.set_properties(sensitive=False, can_default=True)
    load.connect("realize", lambda _: load.grab_default())
    entry.connect("changed", lambda _: GLib.timeout_add(280, lambda: load.set_sensitive(entry.get_text() != "")))
    return row(labelled("Path", entry), load)


def pulsing_bar():
    bar = Gtk.ProgressBar()
    GLib.timeout_add(100, lambda: bar.pulse() or True)
    return bar


def blinking_lamp():
    """It stands right above the canvas's last word."""
    lamp = Gtk.DrawingArea(height_request=12)

    def paint(_area, context):
        context.set_source_rgb(time.time() * 2 % 1, 0, 0)
        context.rectangle(280, 0, 80, 12)
        context.fill()

    lamp.connect("draw", paint)
    GLib.timeout_add(200, lambda: lamp.queue_draw() or True)
    return lamp


def tick():
    clock.set_text(time.strftime("%H:%M:%S"))
    return True


title, *options = sys.argv[1:]
window = Gtk.Window(title=title)
status, clock, launches = Gtk.Label(label="Ready"), Gtk.Label(), ["Grounded"]
people = [Gtk.Label(label=name) for name in ["Ann", "Bob"]]

terms = Gtk.CheckButton(label="Terms")
terms.connect("toggled", lambda _: report(["terms", terms.get_active()]))
size = Gtk.ComboBoxText()
for choice in ["Small", "Large"]:
    size.append_text(choice)
size.set_active(0)
size.connect("changed", lambda _: report(size.get_active_text()))
volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
volume.set_size_request(150, -1)
volume.connect("value-changed", lambda _: report(volume.get_value()))
size.get_accessible().set_description("Size")

canvas = Gtk.DrawingArea(height_request=44)
canvas.add_events(Gdk.EventMask.BUTTON_PRESS_MASK)
canvas.connect("draw", draw)
canvas.connect("button-press-event", on_canvas_press)

orders = Gtk.ListStore(str, str, bool)
for number in range(1, 2001):
    orders.append([f"Order {number}", "open", False])
table = Gtk.TreeView(model=orders)
for column, name in enumerate(["Order", "State"]):
    table.append_column(Gtk.TreeViewColumn(name, Gtk.CellRendererText(), text=column))
table.connect("row-activated", lambda _table, path, _column: report(orders[path][0]))
pane = Gtk.ScrolledWindow(height_request=110)
pane.add(table)

amount = Gtk.SpinButton.new_with_range(0, 10, 1)
fruit = Gtk.ComboBoxText()
for choice in ["Apple", "Banana"]:
    fruit.append_text(choice)
fruit.set_active(0)
fruit.get_accessible().set_name("Fruit")
fruit.connect("changed", lambda _: report(fruit.get_active_text()))
if "marks" in options:
    mark = Gtk.CellRendererToggle()
    mark.connect("toggled", lambda _mark, path: (orders.set_value(orders.get_iter(path), 2, True), report(["marked", path])))
    table.insert_column(Gtk.TreeViewColumn("Paid", mark, active=2), 0)
city = Gtk.Entry()
city.connect("focus-out-event", lambda *_: report(["left", city.get_text()]))
extras = [labelled("City", city), row(labelled("Amount", amount), fruit, button("Buy", lambda: say(str(amount.get_value()))))]

content = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6, margin=8)
for part in [
    row(field("Name"), field("Code", max_length=4)),
    row(field("Password", visibility=False), terms, size),
    row(button("Live", lambda: say("done")), button("Dead"), button("Erase", ask), button("Sort", reverse), labelled("Volume", volume)),
    row(
        button("Later", lambda: GLib.timeout_add(2500, lambda: say("arrived"))),
        button("Hang", lambda: time.sleep(600)),
        button("Crash", os.abort),
        button("Another", lambda: Gtk.Window(title="Second", default_width=100).show_all()),
    ),
    *[row(label, button("Delete", lambda label=label: say(label.get_text()))) for label in people],
    *(extras if "extras" in options else []),
    *([debounced_form()] if "debounced" in options else []),
    *([pulsing_bar()] if "pulse" in options else []),
    *([blinking_lamp()] if "lamp" in options else []),
    canvas,
    pane,
    row(status, clock),
]:
    content.add(part)
if "grid" in options:
    grid, window_on_grid = Gtk.Grid(), Gtk.ScrolledWindow(height_request=120)
    for number in range(30):
        grid.attach(button(f"Item {number}", lambda number=number: report(number)), 0, number, 1, 1)
    window_on_grid.add(grid)
    content.add(window_on_grid)
if "crowd" in options:
    crowd = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for _ in range(100):
        crowd.add(row(*[row(Gtk.Label(label="seat")) for _ in range(60)]))
    seats = Gtk.ScrolledWindow(height_request=60)
    seats.add(crowd)
    content.add(seats)
window.add(content)
window.set_keep_above("above" in options)
window.set_accept_focus("unfocusable" not in options)
window.move(200, 120)
window.connect("destroy", Gtk.main_quit)
if "clock" in options:
    GLib.timeout_add(250, tick)
window.show_all()
Gtk.main()
