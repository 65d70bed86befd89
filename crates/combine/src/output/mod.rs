//! A combination as JSON, as text and as a page. Both of the latter open with the summaries.

mod figures;

use confero_report::{Answer, Block, Page, Section};
use serde::Serialize;

use crate::{Combination, forest::Forest};
use figures::{site_sheet, summary_sheet};

/// Of the JSON. Keys may be added under one version, and none is taken away or changes its meaning.
const VERSION: u32 = 1;

const METHOD: &str = "Each summary is a random-effects mean. The variance between sites is estimated as by Paule and \
                      Mandel, and the interval is Hartung and Knapp's, never narrower than the usual one. AUC, \
                      concordance, Brier scores and coverage are pooled as log odds, and other errors, R² and gains by \
                      the logarithms of errors. A site's standard error is read off its interval. Validations round their figures and \
                      widen their intervals to protect their rows, so differences between sites can be understated.";
const LIMITS: &str = "The range at a new site holds only for a site like these, and is for its true figure: what it \
                      measures on few rows will vary more. The files must be of different persons.";
const SHARED_TEACHERS: &str = "Members learn from each other, so their gains are not quite independent, and the \
                               interval of their mean may be a little too narrow.";
const RECORDED_GAINS: &str = "These are the gains that the models record, without intervals. So the members weigh the \
                              same, and the range at a new site includes chance.";

#[derive(Serialize)]
struct Json<'a> {
    version: u32,
    #[serde(flatten)]
    combination: &'a Combination,
}

impl Combination {
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(&Json { version: VERSION, combination: self }).expect("all keys are text") + "\n"
    }

    /// For a terminal. The warnings are not in it.
    pub fn text(&self) -> String {
        let mut blocks = self.lead();
        blocks.extend(self.site_sheets());
        Block::text(&blocks)
    }

    /// A self-contained HTML page.
    pub fn report(&self) -> String {
        let mut lead = self.lead();
        lead.extend(self.warnings.iter().cloned().map(Block::Warning));
        let version =
            format!("confero {} made this page from the sites' summaries, and saw no row.", env!("CARGO_PKG_VERSION"));
        let sections = vec![
            Section::new("Forest plots").with(self.forests().map(Forest::figure)),
            Section::new("Each site's figures").with(self.site_sheets()),
            Section::new("Method and limits").with([METHOD.to_owned(), LIMITS.to_owned(), version]),
        ];
        let title = format!("Predicting {} across sites", self.target.as_deref().unwrap_or("the target"));
        Page { title, lead, sections }.html()
    }

    fn lead(&self) -> Vec<Block> {
        let mut blocks = Vec::from_iter(self.describe_validations().map(Block::Paragraph));
        blocks.extend(self.learning.as_ref().and_then(learning_answer).map(Block::Answer));
        blocks.push(summary_sheet(self.forests()).into());
        blocks
    }

    fn site_sheets(&self) -> Vec<Block> {
        let parts =
            [("Each site's validation", &self.measures[..]), ("Each member's verdict", self.learning.as_slice())];
        parts.into_iter().filter_map(|(title, forests)| site_sheet(title, forests)).map(Block::Sheet).collect()
    }

    fn describe_validations(&self) -> Option<String> {
        let sites = &self.measures.first()?.sites;
        let rows: u128 = sites.iter().map(|site| u128::from(site.rows)).sum();
        let target = self.target.as_deref().unwrap_or_default();
        let facts = [
            Some(match sites.len() {
                1 => format!("One site has judged predictions of {target} on {rows} rows."),
                count => format!("{count} sites have judged predictions of {target}, on {rows} rows in all."),
            }),
            (!self.is_one_model).then(|| {
                "They judged different models, so the summaries describe the way of making a model, and no one model.".into()
            }),
            self.positive.as_ref().map(|class| format!("The event is \"{class}\".")),
            self.horizon.map(|time| format!("Risks are those of the event by the time {time}.")),
            self.level.map(|level| format!("Coverage should be at least {}%.", (1e8 * level).round() / 1e6)),
        ];
        Some(Vec::from_iter(facts.into_iter().flatten()).join(" "))
    }
}

fn learning_answer(forest: &Forest) -> Option<Answer> {
    let (summary, measure) = (forest.summary.as_ref()?, forest.measure);
    let short = match (summary.mean.lower?, summary.mean.upper?) {
        (lower, _) if lower > 0.0 => ("Yes, on average.", false),
        (_, upper) if upper < 0.0 => ("No: it harms.", true),
        _ => ("Not clearly.", true),
    };
    let gains = || forest.sites.iter().filter_map(|site| site.estimate);
    let mut reasons = vec![
        format!(
            "The mean gain is {}: the share by which learning lowers a member's error.",
            measure.with_interval(summary.mean)
        ),
        format!(
            "The error is lower at {} of the {} members.",
            gains().filter(|gain| gain.value > 0.0).count(),
            forest.sites.len()
        ),
    ];
    reasons.extend(summary.new_site.map(|ends| format!("A new member can expect a gain of {}.", measure.range(ends))));
    reasons.extend(summary.i2.is_none().then(|| RECORDED_GAINS.to_owned()));
    reasons.push(SHARED_TEACHERS.to_owned());
    Some(Answer::new("learning", "Does learning from the others help the members?", short, reasons))
}
