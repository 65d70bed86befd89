//! A square of shares, shaded on one fixed scale.

use askama::Template;

use super::figure::{Figure, Key, Panel};

/// A larger map shows only its first rows and columns, which is all that fits across A4.
const MOST_NAMES: usize = 40;
/// Where each darker shade starts, in percent. The steps grow, so that an even share among 40 names has a colour too.
const SHADES: [u8; 6] = [1, 2, 5, 10, 20, 50];
/// Smaller shares are only shaded.
const LEAST_FIGURE: f64 = 0.05;

pub struct Heatmap {
    pub title: String,
    /// Of the rows, and in the same order of the columns.
    pub names: Vec<String>,
    /// `[names, names]`, from 0 to 1.
    pub shares: Vec<Vec<f64>>,
}

#[derive(Template)]
#[template(path = "heatmap.html")]
struct Html<'a> {
    map: &'a Heatmap,
    shown: usize,
    /// `[shown]`: what heads each column.
    keys: Vec<String>,
    /// In characters.
    longest_name: usize,
}

impl Figure {
    pub fn heatmaps(caption: impl Into<String>, maps: &[Heatmap]) -> Self {
        let caption = caption.into() + " The columns are in the order of the rows.";
        Self { caption, legend: scale(), layout: "natural", panels: maps.iter().map(Heatmap::panel).collect() }
    }
}

impl Heatmap {
    fn panel(&self) -> Panel {
        let shown = self.names.len().min(MOST_NAMES);
        let mut title = self.title.clone();
        if shown < self.names.len() {
            title += &format!(" (the first {shown} of {})", self.names.len());
        }
        let longest_name = self.names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let keys = (0..shown).map(letters).collect();
        Panel { title, html: Html { map: self, shown, keys, longest_name }.to_string() }
    }
}

/// As a spreadsheet heads its columns. A number could be taken for a name.
fn letters(position: usize) -> String {
    let letter = |offset: usize| char::from(b'A' + offset as u8);
    (position / 26).checked_sub(1).map(letter).into_iter().chain([letter(position % 26)]).collect()
}

fn scale() -> Vec<Key> {
    let names = [format!("under {}%", SHADES[0])].into_iter().chain(SHADES.map(|start| format!("from {start}%")));
    let key = |(shade, name)| Key { name, swatch: format!(r#"<rect class="shade-{shade}" width="14" height="14"/>"#) };
    names.enumerate().map(key).collect()
}

fn shade(share: &f64) -> usize {
    SHADES.iter().filter(|&&start| *share >= f64::from(start) / 100.0).count()
}

/// In percent.
fn figure(share: &f64) -> String {
    if *share >= LEAST_FIGURE { format!("{:.0}", 100.0 * share) } else { String::new() }
}
