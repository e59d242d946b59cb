"""Drawing panels and driving operators without a window.

The bpy module has no layouts, and calls neither `invoke` nor `modal`. These stand-ins check against its real RNA.
"""

import inspect
from types import SimpleNamespace

import bpy

_FUNCTIONS = bpy.types.UILayout.bl_rna.functions


class Layout:
    """Refuses what a real one would refuse or warn of. `drawn` lists each property, operator and text."""

    def __init__(self, drawn=None):
        self.__dict__["drawn"] = [] if drawn is None else drawn

    def __setattr__(self, name, value):
        declared = bpy.types.UILayout.bl_rna.properties[name]
        assert not declared.is_readonly and (declared.type != "BOOLEAN" or isinstance(value, bool))

    def __getattr__(self, name):
        parameters = {one.identifier: one for one in _FUNCTIONS[name].parameters if not one.is_output}
        required = [key for key, parameter in parameters.items() if parameter.is_required]

        def call(*positional, **named):
            assert len(positional) <= len(required), f"{name} takes its other arguments by keyword"
            arguments = dict(zip(required, positional)) | named
            assert set(required) <= set(arguments) <= set(parameters), (name, arguments)
            for key, value in arguments.items():
                _check_argument(parameters[key], value)
            return self._draw(name, arguments)

        return call

    def _draw(self, function, arguments):
        pairs = ("data", "property"), ("search_data", "search_property"), ("dataptr", "propname")
        for owner, name in (*pairs, ("active_dataptr", "active_propname")):
            if owner in arguments:
                assert arguments[name] in arguments[owner].bl_rna.properties, arguments[name]
        if function == "operator":
            self.drawn.append(arguments["operator"])
            _operator(arguments["operator"]).poll()
            return bpy.context.window_manager.operator_properties_last(arguments["operator"])
        if function == "template_list":
            self._draw_list(**arguments)
        elif function == "template_icon":
            self.drawn.append("icon")
        elif shown := arguments.get("property") or arguments.get("text"):
            self.drawn.append(shown)
        return Layout(self.drawn)

    def _draw_list(self, listtype_name, dataptr, propname, active_dataptr, active_propname, **_):
        draw_item = getattr(bpy.types, listtype_name).draw_item
        for item in getattr(dataptr, propname):
            draw_item(None, bpy.context, self, dataptr, item, 0, active_dataptr, active_propname)


def _check_argument(parameter, value):
    if parameter.type == "ENUM":
        assert value in parameter.enum_items, (parameter.identifier, value)
    elif kinds := {"STRING": str, "BOOLEAN": bool, "INT": int, "FLOAT": int | float}.get(parameter.type):
        assert isinstance(value, kinds), (parameter.identifier, value)


def _operator(idname):
    category, name = idname.split(".")
    operator = getattr(getattr(bpy.ops, category), name)
    operator.get_rna_type()  # raises if there is none
    return operator


def draw_panel(panel):
    """What it shows, or None if it is hidden."""
    if hasattr(panel, "poll") and not panel.poll(bpy.context):
        return None
    layout = Layout()
    if hasattr(panel, "draw_header"):
        panel.draw_header(SimpleNamespace(layout=layout), bpy.context)
    panel.draw(SimpleNamespace(layout=layout), bpy.context)
    return layout.drawn


class Driven:
    """An operator's own methods, on its real properties. `reports` lists the messages."""

    def __init__(self, idname, **arguments):
        properties = bpy.context.window_manager.operator_properties_last(idname)
        for name in list(properties.keys()):
            properties.property_unset(name)
        for name, value in arguments.items():
            setattr(properties, name, value)
        identifier = _operator(idname).get_rna_type().identifier
        self.__dict__.update(
            properties=properties,
            bl_rna=properties.bl_rna,
            bl_idname=identifier,
            layout=Layout(),
            options=SimpleNamespace(is_invoke=False, is_repeat=False, is_repeat_last=False),
            reports=[],
            _class=bpy.types.Operator.bl_rna_get_subclass_py(identifier),
        )

    def __getattr__(self, name):
        if name in self.bl_rna.properties:
            return getattr(self.properties, name)
        member = inspect.getattr_static(self._class, name)
        return member.__get__(self, self._class) if hasattr(member, "__get__") else member

    def __setattr__(self, name, value):
        if name in self.bl_rna.properties:
            setattr(self.properties, name, value)
        else:
            self.__dict__[name] = value

    def report(self, kind, message):
        self.reports.append((*kind, message))

    def press(self, window):
        """As its button does, with any dialog confirmed. Gives its status."""
        self.options.is_invoke = True
        return self.execute(window)

    def tick(self, window):
        """One event of its timer, once the thread or the worker that it may wait for is done."""
        if self._task.job:
            self._task.job.worker.process.wait()
        elif self._task._thread:
            self._task._thread.exception()
        return self.modal(window, event("TIMER"))

    def finish(self, window):
        """Gives its last status."""
        while (status := self.tick(window)) == {"PASS_THROUGH"}:
            pass
        return status


class Window:
    """A context whose window manager notes the dialogs, timers and modal operators that it is given."""

    def __init__(self):
        self.dialogs = []
        self.timers = []
        self.handlers = []
        self.modal_operators = []  # Blender's own
        self.window_manager = self
        self.window = self
        self.workspace = self
        self.status_text = None
        self.cursor = "DEFAULT"
        self.windows = [self]

    def __getattr__(self, name):
        return getattr(bpy.context, name)

    def invoke_props_dialog(self, operator):
        self.dialogs.append(operator)
        return {"RUNNING_MODAL"}

    def invoke_confirm(self, operator, event, *, title, translate):
        self.dialogs.append(title)
        return {"RUNNING_MODAL"}

    def status_text_set(self, text):
        self.status_text = text

    def cursor_set(self, cursor):
        self.cursor = cursor

    def event_timer_add(self, seconds, *, window):
        self.timers.append(object())
        return self.timers[-1]

    def event_timer_remove(self, timer):
        self.timers.remove(timer)

    def modal_handler_add(self, operator):
        self.handlers.append(operator)


def event(kind, value="NOTHING"):
    return SimpleNamespace(type=kind, value=value)
