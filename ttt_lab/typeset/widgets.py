"""What a widget last showed, if its state is saved in the notebook, as Colab always does."""

from collections.abc import Iterator
from html import escape
from typing import Any

VIEW = "application/vnd.jupyter.widget-view+json"
STATE = "application/vnd.jupyter.widget-state+json"
Models = dict[str, Any]


def saved_models(metadata: dict[str, Any]) -> Models:
    saved = (metadata.get("widgets") or {}).get(STATE) or {}
    return dict(saved.get("state", saved))  # Colab leaves that level out


def outputs_of(view: dict[str, Any], models: Models) -> list[dict[str, Any]]:
    """Ordinary outputs that stand for a widget: a line for its texts and values, then the rest."""
    states = list(_states(str(view.get("model_id")), models, set()))
    line = " ".join(filter(None, map(_text, states)))
    first = {"output_type": "display_data", "data": {"text/html": f"<code>{line}</code>"}}
    rest = [each for state in states for each in state.get("outputs", ())]
    return [first, *rest] if line else rest


def _states(name: str, models: Models, seen: set[str]) -> Iterator[dict[str, Any]]:
    if (name := name.removeprefix("IPY_MODEL_")) in models and name not in seen:
        seen.add(name)
        yield (state := models[name].get("state", {}))
        for child in state.get("children", ()):
            yield from _states(child, models, seen)


def _text(state: dict[str, Any]) -> str:
    kind, value = state.get("_model_name", ""), state.get("value", "")
    if isinstance(index := state.get("index"), int):
        value = "".join(state.get("_options_labels", ())[index : index + 1])
    if "Progress" in kind or "Password" in kind or not isinstance(value, str | int | float):
        value = ""
    shown = str(value) if kind.startswith("HTML") else escape(str(value))
    return f"{escape(state.get('description') or '')} {shown}".strip()
