"""A GTK 4 window with a stack and an overlay. It needs no bindings, which Debian packs apart."""

import ctypes

gtk, glib = ctypes.CDLL("libgtk-4.so.1"), ctypes.CDLL("libglib-2.0.so.0")
gtk.gtk_builder_new_from_string.restype = gtk.gtk_builder_get_object.restype = ctypes.c_void_p


def widget(kind, *children, **properties):
    settings = "".join(f'<property name="{name}">{value}</property>' for name, value in properties.items() if name != "id")
    identity = f' id="{properties["id"]}"' if "id" in properties else ""
    inside = "".join(child if child.startswith("<child") else f"<child>{child}</child>" for child in children)
    return f'<object class="Gtk{kind}"{identity}>{settings}{inside}</object>'


def page(title, child):
    return widget("StackPage", name=title, title=title, child=child)


stack = widget(
    "Stack",
    page("Box", widget("Box", widget("Button", label="Boxed"))),
    page("Lone", widget("Button", label="Single")),
    page("Off", widget("Box", widget("Button", label="Frozen"), sensitive="false")),
    id="stack",
)
veil = widget("Box", widget("Label", label="Watermark"), can_target="false")
overlay = widget("Overlay", widget("Box", widget("Button", label="Under")), f'<child type="overlay">{veil}</child>')
content = widget("Box", widget("StackSwitcher", stack="stack"), stack, overlay, orientation="vertical")

gtk.gtk_init()
description = f'<interface>{widget("Window", content, title="Pages", id="window")}</interface>'.encode()
builder = ctypes.c_void_p(gtk.gtk_builder_new_from_string(description, ctypes.c_ssize_t(-1)))
gtk.gtk_window_present(ctypes.c_void_p(gtk.gtk_builder_get_object(builder, b"window")))
while True:
    glib.g_main_context_iteration(None, True)
