//! Writes a table in each form that can be read.

use std::{
    io::{Cursor, Write},
    sync::Arc,
};

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray, TimestampMillisecondArray};
use arrow_ipc::{
    CompressionType,
    writer::{FileWriter, IpcWriteOptions},
};
use confero_table::{Column, Table};
use jiff::Timestamp;
use parquet::arrow::ArrowWriter;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

/// How a text file is written.
#[derive(Debug, Clone)]
pub struct Dialect {
    pub separator: &'static str,
    /// The decimal mark, and the mark between thousands.
    pub marks: (&'static str, &'static str),
    pub date_format: &'static str,
    pub missing: &'static str,
    pub line_end: &'static str,
    pub title: bool,
    pub empty_rows: bool,
    pub empty_columns: usize,
    pub quotes_all: bool,
    pub pads: bool,
}

impl Dialect {
    pub fn text(&self, table: &Table) -> String {
        let width = table.columns().len() + self.empty_columns;
        let line = |mut cells: Vec<String>| {
            cells.resize(width, String::new());
            cells.iter().map(|cell| self.quoted(cell)).collect::<Vec<_>>().join(self.separator) + self.line_end
        };
        let mut text = if self.title { format!("Monthly report{0}{0}", self.line_end) } else { String::new() };
        text += &line(table.columns().map(|(name, _)| name.to_owned()).collect());
        for row in 0..table.rows() {
            text += &line(table.columns().map(|(_, column)| self.cell(column, row)).collect());
            if self.empty_rows && row % 3 == 0 {
                text += &(line(Vec::new()) + self.line_end);
            }
        }
        text
    }

    fn cell(&self, column: &Column, row: usize) -> String {
        match column {
            Column::Numbers(values) | Column::Dates(values) if values[row].is_nan() => self.missing.to_owned(),
            Column::Numbers(values) => self.number(values[row]),
            Column::Dates(values) => {
                Timestamp::from_second(values[row] as i64).unwrap().strftime(self.date_format).to_string()
            }
            Column::Levels(levels) => levels.text(row).unwrap_or(self.missing).to_owned(),
        }
    }

    fn number(&self, value: f64) -> String {
        let text = value.abs().to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let (sign, mark) = (if value < 0.0 { "-" } else { "" }, if fraction.is_empty() { "" } else { self.marks.0 });
        format!("{sign}{}{mark}{fraction}", groups.join(self.marks.1))
    }

    fn quoted(&self, cell: &str) -> String {
        let cell = if self.pads { format!(" {cell} ") } else { cell.to_owned() };
        let needs_quotes = self.quotes_all || cell.contains(self.separator) || cell.contains(['"', '\n']);
        if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
    }
}

pub fn batch(table: &Table) -> RecordBatch {
    let filled = |value: &f64| (!value.is_nan()).then_some(*value);
    let array = |column: &Column| -> ArrayRef {
        match column {
            Column::Numbers(values) => Arc::new(Float64Array::from_iter(values.iter().map(filled))),
            Column::Dates(values) => Arc::new(TimestampMillisecondArray::from_iter(
                values.iter().map(|value| Some(filled(value)? as i64 * 1000)),
            )),
            Column::Levels(levels) => Arc::new(StringArray::from_iter((0..table.rows()).map(|row| levels.text(row)))),
        }
    };
    RecordBatch::try_from_iter(table.columns().map(|(name, column)| (name, array(column)))).unwrap()
}

pub fn parquet(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

/// Compressed, as pandas writes it.
pub fn arrow_file(batch: &RecordBatch) -> Vec<u8> {
    let options = IpcWriteOptions::default().try_with_compression(Some(CompressionType::LZ4_FRAME)).unwrap();
    let mut writer = FileWriter::try_new_with_options(Vec::new(), &batch.schema(), options).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

/// One sheet per table, each starting in row 3 under a title.
pub fn workbook(sheets: &[(&str, &Table)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, content: String| {
        archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    };
    let (mut listed, mut related) = (String::new(), String::new());
    for (number, (name, table)) in (1..).zip(sheets) {
        listed += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#);
        related +=
            &format!(r#"<Relationship Id="r{number}" Type="{RELATIONS}/worksheet" Target="worksheets/{number}.xml"/>"#);
        add(&format!("xl/worksheets/{number}.xml"), sheet(table));
    }
    let root = format!(r#"<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>"#);
    add("_rels/.rels", format!("<Relationships>{root}</Relationships>"));
    add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>"#));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{related}</Relationships>"));
    add(
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#.to_owned(),
    );
    archive.finish().unwrap().into_inner()
}

fn sheet(table: &Table) -> String {
    let text = |text: &str| {
        format!(r#"<c t="inlineStr"><is><t>{}</t></is></c>"#, text.replace('&', "&amp;").replace('<', "&lt;"))
    };
    let cell = |column: &Column, row: usize| match column {
        Column::Numbers(values) | Column::Dates(values) if values[row].is_nan() => "<c/>".to_owned(),
        Column::Numbers(values) => format!("<c><v>{}</v></c>", values[row]),
        Column::Dates(values) => format!(r#"<c s="1"><v>{}</v></c>"#, values[row] / 86_400.0 + 25_569.0),
        Column::Levels(levels) => levels.text(row).map_or("<c/>".to_owned(), text),
    };
    let names: String = table.columns().map(|(name, _)| text(name)).collect();
    let mut rows = format!(r#"<row r="1">{}</row><row r="3">{names}</row>"#, text("Monthly report"));
    for row in 0..table.rows() {
        let cells: String = table.columns().map(|(_, column)| cell(column, row)).collect();
        rows += &format!(r#"<row r="{}">{cells}</row>"#, row + 4);
    }
    format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")
}
