//! What the model and the card were made from, what leaves a site, and what the card cannot show.

use std::collections::BTreeSet;

use confero_model::Benefit;
use confero_report::{Block, Cell, Sheet};
use confero_task::FOUND_PERSONS;

use super::dictionary::dictionary_sheet;
use crate::{
    Validation,
    numbers::{percent, plain, signed_percent},
    phrases::listed,
    precision::two_digits,
    sites::SiteFacts,
};

/// So many digits of a hash tell a model from any other.
const HASH_DIGITS: usize = 12;

/// A site's cell in one column, if it is known.
type SiteCell<'a> = &'a dyn Fn(&SiteFacts) -> Option<String>;

/// What only the caller knows of the table.
pub struct Origin<'a> {
    /// `None` for a table that came from no file.
    pub file: Option<&'a str>,
    /// How many warnings reading the table gave. They may quote cells, so the card only counts them.
    pub warnings: usize,
}

impl Origin<'_> {
    pub(super) fn warning(&self) -> Option<String> {
        let count = if self.warnings == 1 { "a warning".to_owned() } else { format!("{} warnings", self.warnings) };
        let warning =
            format!("reading the table gave {count}, which only its holder saw, since warnings may quote cells");
        (self.warnings > 0).then_some(warning)
    }

    pub(super) fn describe(&self) -> String {
        let source =
            self.file.map_or_else(|| "a table without a file name".to_owned(), |file| format!("the file {file}"));
        let day = jiff::Timestamp::now().strftime("%Y-%m-%d");
        format!("confero {} made this card on {day}, from {source}.", env!("CARGO_PKG_VERSION"))
    }
}

impl Validation {
    pub(super) fn describe_rows(&self) -> String {
        let model = match &self.sites[..] {
            [site] if site.learned.is_some() => format!("the learned model of {}", site.name),
            [site] => format!("the model of {}", site.name),
            sites => format!("the combined answers of {} sites", sites.len()),
        };
        let groups = match &self.group_column {
            Some(column) => Some(format!(" in {} groups by {column}", self.groups)),
            None => (self.groups < self.rows).then(|| format!(" of {} persons", self.groups)),
        };
        let truth = if self.overall.is_some() { "" } else { " They have no true values, so no error is measured." };
        format!(
            "This judges {model}, for {}, on {} rows{}.{truth}{} Ranges in brackets are 95% confidence intervals, and each figure is rounded by itself.",
            self.target,
            self.rows,
            groups.unwrap_or_default(),
            self.describe_events().unwrap_or_default()
        )
    }

    fn describe_events(&self) -> Option<String> {
        let event = self.events.iter().find(|it| Some(&it.label) == self.event())?;
        let what = match self.horizons {
            Some(_) => format!("the event was seen by time {}", event.label),
            None => format!("{} is {}", self.target, event.label),
        };
        Some(match event.count {
            Some(count) => format!(" In about {count} of them, {what}."),
            None => format!(" For fewer than {} persons, or for all but so few, {what}.", self.fewest_persons),
        })
    }

    pub(super) fn describe_asking(&self) -> Option<String> {
        let text = format!("Each site of the hub was asked about {} rows, and saw no truth.", self.rows_asked);
        self.through_hub.then_some(text)
    }

    pub(super) fn describe_subgroups(&self) -> String {
        let hiding = format!(
            "A subgroup of fewer than {} rows or {} persons is joined with others, so that it cannot be worked out from the rest.",
            self.min_rows, self.fewest_persons
        );
        let naming = " One is named as clearly worse if its error, its bias or its coverage is worse than that of the \
                      other rows, beyond chance and by enough to matter. If no subgroup is worse, at most one card in \
                      twenty names any. Some rows are harder to predict than others, or have larger values, so a \
                      larger error need not be the model's fault.";
        hiding + if self.overall.is_some() { naming } else { "" }
    }

    pub(super) fn describe_training(&self) -> Vec<Block> {
        let mut columns: Vec<&str> = self.drift.columns.iter().map(|column| column.column.as_str()).collect();
        columns.sort_by_key(|name| name.to_lowercase());
        let labels = &self.outcome.labels;
        let classes = (!labels.is_empty()).then(|| match self.horizons {
            Some(_) => ", the time to an event, as a risk by any given time,".to_owned(),
            None => format!(", which is one of {},", labels.join(", ")),
        });
        let rule = (self.sites.len() > 1).then(|| {
            format!(" Its answer is a weighted mean of the sites' answers, by confero's rule \"{}\".", self.rule)
        });
        let summary = format!(
            "It predicts {}{} from these columns: {}.{}",
            self.target,
            classes.unwrap_or_default(),
            columns.join(", "),
            rule.unwrap_or_default()
        );
        let mut blocks = vec![summary.into(), self.site_sheet().into()];
        blocks.extend(self.dictionary.as_ref().map(|dictionary| dictionary_sheet(dictionary).into()));
        blocks.extend(self.equation.iter().flat_map(crate::PrintedEquation::blocks));
        let framings: BTreeSet<String> = self.sites.iter().filter_map(describe_framing).collect();
        blocks.extend(framings.into_iter().map(Block::Paragraph));
        blocks.extend(self.sites.iter().filter_map(teacher_sheet).map(Block::Sheet));
        blocks
    }

    fn site_sheet(&self) -> Sheet {
        let note = "Each site trained on its own rows. Its weight is its mean share in the predictions for this table, \
                    and the fingerprint tells its model from any other.";
        let held_out = |site: &SiteFacts| site.target.map(|target| plain(two_digits(target.rmse)));
        let columns: [(&str, SiteCell<'_>); 5] = [
            ("Rows", &|site| Some(site.rows.to_string())),
            ("RMSE at the site", &held_out),
            ("Weight", &|site| Some(percent(site.weight))),
            ("Training settings", &|site| site.recipe.clone()),
            ("Fingerprint", &|site| {
                Some(site.model.chars().take(HASH_DIGITS).collect()).filter(|hash: &String| !hash.is_empty())
            }),
        ];
        let known: Vec<_> =
            columns.iter().filter(|(_, cell)| self.sites.iter().any(|site| cell(site).is_some())).collect();
        let mut sheet = Sheet::new("Sites", note, &["Site"], known.iter().map(|(head, _)| head));
        for site in &self.sites {
            sheet.push(&[&site.name], known.iter().map(|(_, cell)| Cell::or_dash(cell(site))));
        }
        sheet
    }

    pub(super) fn describe_limits(&self) -> Vec<String> {
        let independence = match &self.group_column {
            Some(column) => {
                format!("The confidence intervals take the groups of {column} to be independent of each other.")
            }
            None => "The confidence intervals take persons to be independent. Each row counts as a person, unless the \
                     cells show otherwise."
                .to_owned(),
        };
        let mut examined: Vec<String> = self.subgroups.iter().map(|subgroup| subgroup.column.clone()).collect();
        examined.dedup();
        let subgroups = match examined.is_empty() {
            true => "No subgroup was examined.".to_owned(),
            false => format!("Only subgroups by {} were examined, and not their combinations.", listed(examined)),
        };
        vec![
            "These figures hold for rows like those that were judged, and only if the model was not trained or tuned \
             on them. They say nothing of another place or a later time."
                .to_owned(),
            format!("{independence} They leave out how the model would differ if it were trained again."),
            match self.horizons {
                Some(_) => format!(
                    "The figures assume that who leaves early has the same risk as those who stay, and that no other \
                     event competes. {subgroups}"
                ),
                None => format!(
                    "The {} hold the truth on average over rows, and not for each person. {subgroups}",
                    self.ranges()
                ),
            },
            "The model finds what goes together, and not what causes what. It cannot tell what a change of treatment \
             would do, and its answer for a row unlike its training rows should not be relied on."
                .to_owned(),
        ]
    }
}

fn describe_framing(SiteFacts { framing, .. }: &SiteFacts) -> Option<String> {
    let facts = [
        framing
            .group()
            .map(|column| if column == FOUND_PERSONS { "person" } else { column })
            .map(|whom| format!("kept the rows of one {whom} together")),
        framing.time().map(|column| format!("was judged on the rows that are later by {column}")),
        framing.bounds().min.map(|bound| format!("took the target to be at least {bound}")),
        framing.bounds().max.map(|bound| format!("took the target to be at most {bound}")),
    ];
    Some(listed(facts.into_iter().flatten()))
        .filter(|facts| !facts.is_empty())
        .map(|facts| format!("Training {facts}."))
}

fn teacher_sheet(site: &SiteFacts) -> Option<Sheet> {
    let learned = site.learned.as_ref()?;
    let mut note = format!("It learned on {} from these sites' answers to {} queries.", learned.date, learned.queries);
    note += &match learned.benefit {
        None => " Whether that helped was not measured.".to_owned(),
        Some(Benefit { is_learned_kept: false, .. }) => {
            " That was not likely to help, so the model rests on the site's own rows alone.".to_owned()
        }
        Some(Benefit { gain, chance_better, .. }) => format!(
            " On the site's own rows that changed the error by {}, and the chance that it helped is about {}.",
            signed_percent(-gain),
            percent(chance_better.min(0.99))
        ),
    };
    let mut sheet = Sheet::new(format!("Whom {} learned from", site.name), note, &["Teacher"], ["Rows", "Weight"]);
    for teacher in &learned.teachers {
        sheet.push(&[&teacher.site], [teacher.rows.to_string(), percent(teacher.weight)]);
    }
    Some(sheet)
}
