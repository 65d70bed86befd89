//! The flags of every command that fuses answers.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use confero_fusion::{FusionOptions, Rule};

#[derive(clap::Args)]
pub struct FusionFlags {
    /// How the sites' answers are weighed [default: familiarity]
    #[arg(long, value_name = "NAME", value_parser = rules())]
    rule: Option<Rule>,

    /// How sharply the d-ens rules favour the surest site [default: 10]
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    alpha: Option<f64>,

    /// The unit in which rules compare means and variances [default: the target's sd over all sites]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    target_scale: Option<f64>,

    /// The share of true values that the intervals, or the sets of classes, should hold [default: 0.9]
    #[arg(long, allow_negative_numbers = true)]
    level: Option<f64>,
}

impl FusionFlags {
    pub fn options(&self) -> FusionOptions {
        let &Self { rule, alpha, target_scale, level } = self;
        FusionOptions { rule, alpha, target_scale, level, explain: false }
    }
}

fn rules() -> impl TypedValueParser<Value = Rule> {
    let values = Rule::ALL.iter().map(|rule| PossibleValue::new(rule.name()).help(rule.summary()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Rule>())
}
