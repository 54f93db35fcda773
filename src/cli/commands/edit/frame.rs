//! A snapshot as the page gets it: its status in JSON, and the pixels that are in sight.

use serde::Deserialize;
use serde_json::{Value, json};
use sparselife::{
    Pattern,
    editor::{Layer, Snapshot, Window, look, text::of_region},
};

use super::{Workspace, connection::Answer};

/// What a page is looking at.
#[derive(Debug, Deserialize)]
pub struct View {
    pub window: Window,
    /// Whether the window moves with the middle of the pattern.
    follows: bool,
    /// Whether the cells that have changed are wanted too.
    activity: bool,
}

#[derive(Default)]
pub struct Framer {
    pub view: Option<View>,
    /// The rule and notes that the page was last told of, with no cells.
    told: Option<Pattern>,
}

impl Framer {
    pub fn frame(&mut self, snapshot: &Snapshot, workspace: &Workspace) -> Answer {
        let (mut layers, mut bytes) = (json!({}), Vec::new());
        if let Some(view) = &self.view {
            let (drawing, window) = (&snapshot.drawing, view.window.clone());
            let subject = drawing.bounds.iter().filter(|_| view.follows);
            let window = subject.fold(window, Window::centred_on);
            let mut add = |name: &str, layer| layers[name] = encode(&layer, &window, &mut bytes);
            add("cells", drawing.draw(&window));
            if view.activity {
                add(
                    "activity",
                    drawing.activity(workspace.options).draw(&window),
                );
            }
            if let Some(floating) = &snapshot.floating {
                add("floating", floating.draw(&window));
            }
        }
        let about = self.about(snapshot.pattern());
        (
            json!({"status": status(snapshot), "about": about, "layers": layers}),
            bytes,
        )
    }

    /// What seldom changes and may be long, unless the page has it already.
    fn about(&mut self, pattern: &Pattern) -> Option<Value> {
        let is_same = |told: &Pattern| {
            (told.rule(), told.name(), told.author(), told.comments())
                == (
                    pattern.rule(),
                    pattern.name(),
                    pattern.author(),
                    pattern.comments(),
                )
        };
        if self.told.as_ref().is_some_and(is_same) {
            return None;
        }
        self.told = Some(pattern.clone().with_cell_states::<(i64, i64)>([]));
        let rule = pattern.rule();
        let grid =
            look::grid(rule).map(|at| format!("{},{},{},{}", at.x, at.y, at.width, at.height));
        Some(json!({
            "rule": rule,
            "colours": colours(pattern),
            "hexagonal": look::is_hexagonal(rule),
            "originPointsUp": look::origin_points_up(rule),
            "marks": look::has_marks(rule),
            "grid": grid,
            "name": pattern.name().unwrap_or_default(),
            "author": pattern.author().unwrap_or_default(),
            "comments": pattern.comments().join("\n"),
        }))
    }
}

/// Those of each state, or null where the rule leaves it to the theme.
pub fn colours(pattern: &Pattern) -> Value {
    let rule = pattern.rule();
    (0..rule.states())
        .map(|state| json!(rule.colour(state as u8)))
        .collect()
}

fn status(snapshot: &Snapshot) -> Value {
    let floating = snapshot.floating.as_ref().map(|it| {
        json!({"outline": of_region(&it.outline()), "cut": it.cut().map(of_region), "phase": it.phase()})
    });
    json!({
        "number": snapshot.number,
        "generation": snapshot.pattern().generation().to_string(),
        "population": snapshot.drawing.population.to_string(),
        "bounds": snapshot.drawing.bounds.as_ref().map(of_region),
        "engine": snapshot.engine,
        "selection": snapshot.selection.as_ref().map(of_region),
        "floating": floating,
        "canUndo": snapshot.can_undo,
        "canRedo": snapshot.can_redo,
        "modified": snapshot.is_modified,
        "playing": snapshot.is_playing,
        "pace": snapshot.pace,
        "target": snapshot.target.as_ref().map(ToString::to_string),
        "failure": snapshot.failure,
    })
}

/// Adds a bit for each pixel to `bytes`, lowest first, and then the value of each that is not 0.
/// Most pixels are empty, so this is several times shorter than a byte for each.
pub fn encode(layer: &Layer, window: &Window, bytes: &mut Vec<u8>) -> Value {
    let start = bytes.len();
    bytes.resize(start + layer.pixels.len().div_ceil(8), 0);
    for (at, eight) in layer.pixels.chunks(8).enumerate() {
        if eight != [0; 8] {
            let bits = eight
                .iter()
                .rev()
                .fold(0, |bits, &pixel| bits << 1 | u8::from(pixel != 0));
            bytes[start + at] = bits;
            bytes.extend(eight.iter().filter(|&&pixel| pixel != 0));
        }
    }
    json!({
        "x": (&window.x + layer.left).to_string(),
        "y": (&window.y + layer.top).to_string(),
        "level": window.level,
        "width": layer.width,
        "height": layer.height,
        "start": start,
    })
}
