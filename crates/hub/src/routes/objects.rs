//! Predictions as one JSON object per row, and the schema of those objects.

use std::collections::HashSet;

use confero_answers::FarOut;
use confero_fusion::{Absence, ERROR_COLUMN, Predictions, Share, fused_columns, site_columns};
use confero_task::{Layout, NamedValues, OutputColumn, Task, ValueKind, Values};
use serde::{Serialize, Serializer, ser::SerializeMap};
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{
        ArrayBuilder, ObjectBuilder, Ref, RefOr, Schema,
        schema::{SchemaType, Type},
    },
};

#[derive(Serialize, ToSchema)]
pub struct PredictResponse<'a> {
    /// One per row, in order.
    predictions: Vec<RowPrediction<'a>>,
    /// The sites that were fused.
    answered: &'a [String],
    /// The other sites.
    #[schema(value_type = Vec<AbsentSite>)]
    absent: &'a [Absence],
    /// For people: a site or a column that looks to be in another unit, and how doubtful cells were read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    /// There, and true, if a site does not tell which rows it knows. A row that is not `familiar` may then be known.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    familiar_withheld: bool,
}

/// Describes [`Absence`].
#[derive(ToSchema)]
#[schema(description = "A site that was not fused, and why.")]
#[expect(dead_code)]
struct AbsentSite {
    site: String,
    reason: String,
}

/// The columns of predictions, looked up once for all rows.
pub struct Columns<'a> {
    predictions: &'a Predictions,
    fused: Vec<NamedValues<'a>>,
    sites: Vec<SiteColumns<'a>>,
    /// The cells that the dictionary does not allow.
    invalid: &'a [FarOut],
}

struct SiteColumns<'a> {
    site: &'a str,
    columns: Vec<(String, Option<Values<'a>>)>,
}

impl<'a> Columns<'a> {
    pub fn of(predictions: &'a Predictions, invalid: &'a [FarOut]) -> Self {
        let of_share = |share: &'a Share| SiteColumns {
            site: &share.site,
            columns: predictions.share_columns(Layout::Objects, share),
        };
        let sites = predictions.shares.iter().map(of_share).collect();
        Self { predictions, fused: predictions.columns(Layout::Objects), sites, invalid }
    }

    pub fn response(&self, warnings: Vec<String>) -> PredictResponse<'_> {
        let Predictions { answered, absent, .. } = self.predictions;
        let familiar_withheld = self.predictions.is_familiar_withheld;
        let rows = (0..self.predictions.rows()).map(|row| RowPrediction { columns: self, row });
        PredictResponse { predictions: rows.collect(), answered, absent, warnings, familiar_withheld }
    }
}

struct RowPrediction<'a> {
    columns: &'a Columns<'a>,
    row: usize,
}

struct SiteShare<'a> {
    columns: &'a SiteColumns<'a>,
    row: usize,
}

impl Serialize for RowPrediction<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { columns: Columns { predictions, fused, sites, invalid }, row } = *self;
        let mut object = serializer.serialize_map(None)?;
        for (name, values) in fused {
            object.serialize_entry(name, &cell(values, row))?;
        }
        object.serialize_entry("far_out", &columns_with(&predictions.far_out, row))?;
        for (key, cells) in [("unseen", &predictions.findings.unseen[..]), ("invalid", invalid)] {
            let columns = columns_with(cells, row);
            if !columns.is_empty() {
                object.serialize_entry(key, &columns)?;
            }
        }
        if !sites.is_empty() {
            let shares: Vec<_> = sites.iter().map(|columns| SiteShare { columns, row }).collect();
            object.serialize_entry("shares", &shares)?;
        }
        object.end()
    }
}

impl Serialize for SiteShare<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("site", self.columns.site)?;
        for (name, values) in &self.columns.columns {
            object.serialize_entry(name, &values.as_ref().map(|values| cell(values, self.row)))?;
        }
        object.end()
    }
}

fn columns_with(cells: &[FarOut], row: usize) -> Vec<&str> {
    cells.iter().filter(|cells| cells.has(row)).map(|cells| cells.column.as_str()).collect()
}

/// JSON has neither NaN nor infinity, so both are null, as an empty text is.
fn cell(values: &Values<'_>, row: usize) -> serde_json::Value {
    match values {
        Values::Numbers(numbers) => numbers[row].into(),
        Values::Flags(flags) => flags[row].into(),
        Values::Counts(counts) => counts[row].into(),
        Values::Texts(texts) => Some(texts[row].as_str()).filter(|text| !text.is_empty()).into(),
    }
}

impl PartialSchema for RowPrediction<'_> {
    fn schema() -> RefOr<Schema> {
        let far_out = ArrayBuilder::new()
            .items(String::schema())
            .description(Some("The columns in which the row lies far outside the range of every site that tells."));
        let unseen = ArrayBuilder::new().items(String::schema()).description(Some(
            "The columns, if any, in which the row has a level that no site knows, of those that answered and tell.",
        ));
        let invalid = ArrayBuilder::new()
            .items(String::schema())
            .description(Some("The columns, if any, whose cells the dictionary does not allow."));
        let shares = ArrayBuilder::new()
            .items(Ref::from_schema_name(SiteShare::name()))
            .description(Some("Each site's part, with `explain`."));
        object_of(fused_columns)
            .property("far_out", far_out)
            .required("far_out")
            .property("unseen", unseen)
            .property(ERROR_COLUMN.name, property(&[(Task::ALL[0], ERROR_COLUMN)]))
            .property("invalid", invalid)
            .property("shares", shares)
            .into()
    }
}

impl ToSchema for RowPrediction<'_> {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        schemas.push((SiteShare::name().into(), SiteShare::schema()));
    }
}

impl PartialSchema for SiteShare<'_> {
    fn schema() -> RefOr<Schema> {
        object_of(site_columns).property("site", String::schema()).required("site").into()
    }
}

impl ToSchema for SiteShare<'_> {}

/// One object serves every task, so a property is required only if all have it.
fn object_of<Columns: Iterator<Item = OutputColumn>>(columns_of: fn(Task, Layout) -> Columns) -> ObjectBuilder {
    let of_task = |&task: &Task| columns_of(task, Layout::Objects).map(move |column| (task, column));
    let (per_label, single): (Vec<_>, Vec<_>) =
        Task::ALL.iter().flat_map(of_task).partition(|(_, column)| column.kind.is_repeated());
    let mut description = String::from("A number that is empty or unbounded is null.");
    for (task, column) in &per_label {
        description +=
            &format!(" For {task}, there are also the properties `{}`. {}", column.pattern(), column.meaning);
    }
    let meanings: Vec<_> = per_label.iter().map(|(_, it)| format!("`{}`: {}", it.pattern(), it.meaning)).collect();
    let others = property(&per_label).description(Some(meanings.join("\n\n")));
    let mut object = ObjectBuilder::new().additional_properties(Some(others));
    let mut names = HashSet::new();
    for name in single.iter().map(|(_, column)| column.name).filter(|&name| names.insert(name)) {
        let namesakes: Vec<_> = single.iter().copied().filter(|(_, column)| column.name == name).collect();
        object = object.property(name, property(&namesakes));
        if namesakes.len() == Task::ALL.len() {
            object = object.required(name);
        }
    }
    object.description(Some(description))
}

/// A property that is any of `columns`. A meaning that differs from the first follows it as "For TASK: MEANING".
fn property(columns: &[(Task, OutputColumn)]) -> ObjectBuilder {
    let mut types = Vec::new();
    let mut meanings: Vec<String> = Vec::new();
    for (task, column) in columns {
        let own: &[Type] = match column.kind {
            ValueKind::Number | ValueKind::Weight => &[Type::Number],
            ValueKind::NumberOrEmpty | ValueKind::PerLabel | ValueKind::PerHorizon => &[Type::Number, Type::Null],
            ValueKind::Flag => &[Type::Boolean],
            ValueKind::Count => &[Type::Integer],
            ValueKind::Text => &[Type::String, Type::Null],
        };
        types.retain(|known| !own.contains(known));
        types.extend_from_slice(own);
        match meanings.first() {
            None => meanings.push(column.meaning.to_owned()),
            Some(first) if first != column.meaning => meanings.push(format!("For {task}: {}", column.meaning)),
            Some(_) => {}
        }
    }
    let types = if let [only] = &types[..] { SchemaType::new(only.clone()) } else { types.into_iter().collect() };
    ObjectBuilder::new().schema_type(types).description(Some(meanings.join("\n\n")))
}
