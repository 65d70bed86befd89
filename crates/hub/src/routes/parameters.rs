//! The settings of a query, as both public routes take them.

use confero_fusion::{FusionOptions, Rule};
use confero_table::Table;
use confero_task::{Horizons, Task};
use confero_wire::{QueryOptions, Question, Refusal, Schema};
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::{
    ToSchema,
    openapi::{ArrayBuilder, ObjectBuilder, OneOfBuilder, schema::Type},
};

use super::bad_request;

#[derive(Default, Deserialize, ToSchema)]
pub struct Parameters {
    /// How to weigh the sites: a name from `rules` in `/v1/status`.
    #[schema(value_type = Option<String>, default = "familiarity")]
    rule: Option<Rule>,
    /// How sharply the `d-ens` rules favour certain sites.
    #[schema(default = 10)]
    alpha: Option<f64>,
    /// The unit in which rules compare means and variances. By default, the target's standard deviation over all sites.
    target_scale: Option<f64>,
    /// The share of true values that an interval or a set of classes should hold.
    #[schema(default = 0.9)]
    level: Option<f64>,
    #[schema(schema_with = horizons_schema)]
    horizons: Option<Value>,
    /// Whether to add each site's weight, mean and uncertainty.
    #[serde(default)]
    explain: bool,
    /// Fail with 503 unless at least this many sites are fused.
    quorum: Option<usize>,
    /// How many seconds to wait for sites, at most 120. By default, as the hub is set.
    deadline: Option<f64>,
    #[serde(flatten)]
    #[schema(ignore)]
    pub others: Map<String, Value>,
}

fn horizons_schema() -> OneOfBuilder {
    let time = || ObjectBuilder::new().schema_type(Type::Number).exclusive_minimum(Some(0));
    let meaning = "For a time to an event: the times by which to give its risk, in the target's unit. The Open Inference \
                   Protocol has no lists, so a list may also be JSON within a string. By default, the `horizons` of \
                   `/v1/status`.";
    let forms = OneOfBuilder::new().item(ArrayBuilder::new().items(time())).item(time());
    forms.item(ObjectBuilder::new().schema_type(Type::String)).description(Some(meaning))
}

impl Parameters {
    /// `None` if the caller names none.
    pub fn horizons(&self, schema: &Schema) -> Result<Option<Horizons>, Refusal> {
        let given = match &self.horizons {
            None => return Ok(None),
            Some(Value::String(text)) => serde_json::from_str(text).unwrap_or_default(),
            Some(given) => given.clone(),
        };
        if let Some(task) = schema.task.filter(|&task| task != Task::Survival) {
            return Err(bad_request(format!("the sites predict {}, which have no horizons", task.noun())));
        }
        let times = given.as_array().map_or(std::slice::from_ref(&given), Vec::as_slice).iter().map(Value::as_f64);
        let times =
            times.collect::<Option<_>>().ok_or_else(|| bad_request("horizons must be numbers, as in [1, 5]"))?;
        Horizons::new(times).map(Some).map_err(bad_request)
    }

    pub fn question(&self, rows: Table) -> Question {
        let Self { rule, alpha, target_scale, level, explain, quorum, deadline, .. } = *self;
        let fusion = FusionOptions { rule, alpha, target_scale, level, explain };
        Question { rows, options: QueryOptions { fusion, quorum, deadline }, skip: Vec::new() }
    }
}
