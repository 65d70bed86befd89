//! How a series is told from the others.

use askama::Template;

/// As many as the style sheet has.
const COLOURS: usize = 8;
const FORMS: [&str; 4] = ["disc", "hollow square", "square", "hollow disc"];

/// The look of the series at this position. Once the colours are used up, they return in another form.
#[derive(Clone, Copy)]
pub(super) struct Style(pub usize);

impl Style {
    pub(super) fn classes(self) -> String {
        format!("colour-{} {}", self.0 % COLOURS, FORMS[self.0 / COLOURS % FORMS.len()])
    }
}

#[derive(Template)]
#[template(path = "marker.html")]
pub(super) struct Marker<'a> {
    pub style: Style,
    /// In pixels, or with a `%`.
    pub x: String,
    pub y: f64,
    /// Shows when the pointer rests on the marker.
    pub tip: &'a str,
}
