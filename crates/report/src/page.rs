//! A report, and its forms as HTML, terminal text, Markdown and LaTeX.

use askama::Template;

use crate::{
    escape::{by_direction, latex, markdown, sets_direction, terminal_text},
    plots::Figure,
    sheet::Sheet,
};

#[derive(Template)]
#[template(path = "page.html")]
pub struct Page {
    pub title: String,
    /// What stands between the title and the links to the sections.
    pub lead: Vec<Block>,
    pub sections: Vec<Section>,
}

#[derive(Template)]
#[template(path = "sentence.html")]
struct Sentence<'a> {
    parts: Vec<(&'a str, bool)>,
}

/// Escaped, with its names from right to left isolated.
pub(crate) fn sentence(text: impl AsRef<str>) -> String {
    Sentence { parts: by_direction(text.as_ref()) }.to_string()
}

pub struct Section {
    pub heading: String,
    pub blocks: Vec<Block>,
}

/// A question with its short answer, and the sentences that support that.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Answer {
    /// Names the question in JSON.
    pub topic: &'static str,
    pub question: String,
    pub answer: String,
    /// Whether it is set off as something to act on.
    pub is_concern: bool,
    pub reasons: Vec<String>,
}

impl Answer {
    pub fn new(
        topic: &'static str,
        question: impl Into<String>,
        (answer, is_concern): (&str, bool),
        reasons: Vec<String>,
    ) -> Self {
        Self { topic, question: question.into(), answer: answer.to_owned(), is_concern, reasons }
    }

    pub fn lines(&self) -> Vec<String> {
        [&[format!("{} {}", self.question, self.answer)], &self.reasons[..]].concat()
    }
}

pub enum Block {
    Paragraph(String),
    Answer(Answer),
    /// A sentence, and the items that it leads to.
    List(String, Vec<String>),
    /// It is written as "Warning: ...", with a full stop.
    Warning(String),
    Sheet(Sheet),
    /// Only HTML shows it.
    Figure(Figure),
}

impl From<String> for Block {
    fn from(text: String) -> Self {
        Self::Paragraph(text)
    }
}

impl From<Sheet> for Block {
    fn from(sheet: Sheet) -> Self {
        Self::Sheet(sheet)
    }
}

impl From<Figure> for Block {
    fn from(figure: Figure) -> Self {
        Self::Figure(figure)
    }
}

impl Section {
    pub fn new(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), blocks: Vec::new() }
    }

    pub fn with(mut self, blocks: impl IntoIterator<Item: Into<Block>>) -> Self {
        self.blocks.extend(blocks.into_iter().map(Into::into));
        self
    }
}

impl Block {
    /// For a terminal, with an empty line between blocks.
    pub fn text<'a>(blocks: impl IntoIterator<Item = &'a Self>) -> String {
        let as_line = |line: &str| terminal_text(line) + "\n";
        written(blocks, Sheet::text, as_line).join("\n")
    }

    fn lines(&self) -> Vec<String> {
        match self {
            Self::Paragraph(text) => vec![text.clone()],
            Self::Answer(answer) => answer.lines(),
            Self::List(lead, items) => [std::slice::from_ref(lead), items].concat(),
            Self::Warning(text) => vec![format!("Warning: {}.", text.trim_end_matches('.'))],
            Self::Sheet(_) | Self::Figure(_) => Vec::new(),
        }
    }
}

impl Page {
    pub fn html(&self) -> String {
        self.render().expect("writing to a string cannot fail").replace(sets_direction, "")
    }

    pub fn markdown(&self) -> String {
        let blocks = written(self.blocks(), Sheet::markdown, |line| markdown(line) + "\n");
        format!("# {}\n\n{}", markdown(&self.title), blocks.join("\n"))
    }

    /// The tables, with the paragraphs as comments.
    pub fn latex(&self) -> String {
        let blocks = written(self.blocks(), Sheet::latex, |line| format!("% {}\n", latex(line)));
        format!("% Needs \\usepackage[T1]{{fontenc}} and \\usepackage{{adjustbox,booktabs}}.\n{}", blocks.join("\n"))
    }

    fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.lead.iter().chain(self.sections.iter().flat_map(|section| &section.blocks))
    }
}

/// Each block but the figures, in a form without plots.
fn written<'a>(
    blocks: impl IntoIterator<Item = &'a Block>,
    write_sheet: fn(&Sheet) -> String,
    write_line: fn(&str) -> String,
) -> Vec<String> {
    let mut texts = Vec::new();
    for block in blocks {
        match block {
            Block::Figure(_) => {}
            Block::Sheet(sheet) => texts.push(write_sheet(sheet)),
            _ => texts.push(block.lines().iter().map(|line| write_line(line)).collect()),
        }
    }
    texts
}
