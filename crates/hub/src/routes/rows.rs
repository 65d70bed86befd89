//! The plain route: rows as JSON objects in, predictions as JSON objects out.

use std::collections::HashMap;

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use confero_cautions::Topic;
use confero_cells::Cell;
use confero_table::name_key;
use confero_wire::{Question, Refusal, Schema};
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{
    Rejection, bad_request,
    call::{Admitted, Call},
    cells::{QueryReader, cell_of_json},
    compute, json,
    objects::{Columns, PredictResponse},
    parameters::Parameters,
    refusals::Errors,
    warnings::Asked,
};
use crate::admission::Ticket;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PredictRequest {
    /// From column name to cell. A cell that is null, blank or left out is empty, and text is read as in a file. Other
    /// columns are ignored.
    #[schema(value_type = Vec<Object>)]
    rows: Vec<Map<String, Value>>,
    #[serde(default)]
    parameters: Parameters,
}

/// Predict rows that are given as objects
#[utoipa::path(post, path = "/v1/predict", tag = "plain", request_body = PredictRequest,
    responses((status = 200, description = "Also if some or all sites gave no answer", body = PredictResponse), Errors))]
pub async fn predict(mut call: Call) -> Result<Response, Rejection> {
    let Admitted { client, mut ticket, schema, body } = call.admit().await?;
    let ((question, mut asked), mut ticket) = compute(move || Ok((read(&body, &schema, &mut ticket)?, ticket))).await?;
    let predictions = asked.predict(&call.hub, &client, question, &mut ticket).await?;
    compute(move || {
        let warnings = asked.warnings(&predictions, &[Topic::Attendance, Topic::Rows]);
        Ok(Json(Columns::of(&predictions, &asked.invalid).response(warnings)).into_response())
    })
    .await
}

pub fn read(body: &[u8], schema: &Schema, ticket: &mut Ticket) -> Result<(Question, Asked), Rejection> {
    let PredictRequest { rows, parameters } = json::parse(body, ticket)?;
    if let Some(name) = parameters.others.keys().next() {
        return Err(bad_request(format!("there is no parameter {name:?}; /openapi.json lists them")).into());
    }
    ticket.reserve_table(rows.len(), schema.columns.len())?;
    let mut reader = QueryReader::new(rows.len(), schema);
    for (feature, cells) in schema.columns.iter().zip(by_column(&rows, schema)?) {
        // Without rows, no column is missing.
        if let Some(cells) = cells.or(rows.is_empty().then(Vec::new)) {
            reader.add(feature, cells.into_iter().map(|cell| cell.and_then(cell_of_json).unwrap_or(Cell::Empty)))?;
        }
    }
    let asked = Asked { horizons: parameters.horizons(schema)?, ..reader.finish()? };
    Ok((parameters.question(asked.rows.clone()), asked))
}

/// `[rows]`, with `None` where a row leaves the column out.
type Cells<'a> = Vec<Option<&'a Value>>;

/// `[the schema's columns]`, with `None` for one that no row has. No value is a list or an object.
fn by_column<'a>(rows: &'a [Map<String, Value>], schema: &Schema) -> Result<Vec<Option<Cells<'a>>>, Refusal> {
    let positions: HashMap<_, usize> = schema.columns.iter().map(|column| name_key(&column.name)).zip(0..).collect();
    let mut position_of_spelling = HashMap::new();
    let mut columns: Vec<Option<Cells<'_>>> = vec![None; schema.columns.len()];
    for (row, object) in rows.iter().enumerate() {
        for (name, value) in object {
            let position = position_of_spelling.entry(name).or_insert_with(|| positions.get(&name_key(name)));
            let Some(&position) = *position else { continue };
            if cell_of_json(value).is_none() {
                return Err(bad_request(format!("row {row} (from 0) has a list or an object in column {name:?}")));
            }
            if columns[position].get_or_insert_with(|| vec![None; rows.len()])[row].replace(value).is_some() {
                return Err(bad_request(format!("row {row} (from 0) has column {name:?} twice")));
            }
        }
    }
    Ok(columns)
}
