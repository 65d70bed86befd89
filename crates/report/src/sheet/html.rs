//! A sheet as HTML. Paper cannot scroll, so a wide sheet is also written in parts, which only a printer sees.

use askama::Template;

use super::{Cell, Sheet};

/// How many digits fit across A4 in the style sheet's type for print, with room to spare for a wide font.
const PAPER_WIDTH: usize = 98;
/// A cell's padding, in digits.
const PADDING: usize = 2;
/// Labels wrap, so the columns of them together need no more than this, unless each would get too little.
const WIDEST_LABELS: usize = 28;
const NARROWEST_LABEL: usize = 14;

#[derive(Template)]
#[template(path = "sheet.html")]
struct Html<'a> {
    sheet: &'a Sheet,
    /// Each table's class and its columns.
    tables: Vec<(&'static str, Vec<usize>)>,
}

impl Sheet {
    pub(crate) fn html(&self) -> impl Template {
        let whole: Vec<usize> = (0..self.head.len()).collect();
        let parts = self.parts_for_paper();
        if parts.len() == 1 {
            return Html { sheet: self, tables: vec![("", whole)] };
        }
        let mut tables = vec![("screen", whole)];
        tables.extend(parts.into_iter().map(|columns| ("paper", columns)));
        Html { sheet: self, tables }
    }

    /// The columns of each part. Every part repeats the labels.
    fn parts_for_paper(&self) -> Vec<Vec<usize>> {
        let labels: Vec<usize> = (0..self.labels).collect();
        let widest = (WIDEST_LABELS / self.labels.max(1)).max(NARROWEST_LABEL);
        let of_labels: usize = labels.iter().map(|&column| self.width(column).min(widest)).sum();
        let mut parts = Vec::new();
        let mut part = labels.clone();
        let mut used = of_labels;
        for column in self.labels..self.head.len() {
            if used + self.width(column) > PAPER_WIDTH && part.len() > labels.len() {
                parts.push(std::mem::replace(&mut part, labels.clone()));
                used = of_labels;
            }
            part.push(column);
            used += self.width(column);
        }
        parts.push(part);
        parts
    }

    /// In digits. A head breaks between its words, and a figure never does.
    fn width(&self, column: usize) -> usize {
        let of_head = self.head[column].split(' ').map(|word| word.chars().count());
        let of_cells = self.rows.iter().map(|row| row[column].width());
        PADDING + of_head.chain(of_cells).max().unwrap_or(0)
    }
}

impl Cell {
    fn width(&self) -> usize {
        let aside = self.aside.as_ref().map_or(0, |aside| aside.chars().count() + " ()".len());
        self.text.chars().count() + self.mark.chars().count() + aside
    }
}
