//! What leaves a site, as it holds for the models that are judged.

use std::collections::BTreeMap;

use confero_answers::Protection;
use confero_model::Sent;
use confero_report::Block;

use crate::{Validation, phrases::listed, sites::SiteFacts};

const SERVING: &str = "A site that answers others sends no training row and no parameter. It tells summaries of its table \
                       and of its errors once. For each row that it is asked about, it tells a prediction, how sure that \
                       is, and how usual the row is there. The report of the command confero privacy lists every item.";

impl Validation {
    pub(super) fn describe_disclosure(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Paragraph(match self.through_hub {
            true => format!(
                "For this card, the hub and every site saw the {} rows, and copies of them: {} rows in all. They saw \
                 only the columns that the model predicts from, and no true value. Any later query is seen likewise.",
                self.rows, self.rows_asked
            ),
            false => "This card was made on one machine, and no row left it.".to_owned(),
        })];
        let mut alike: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for site in &self.sites {
            alike.entry(describe_sharing(site)).or_default().push(site.name.clone());
        }
        blocks.extend(alike.into_iter().map(|(text, sites)| Block::Paragraph(format!("{}: {text}", listed(sites)))));
        if self.sites.iter().any(|site| site.shares != Protection::Private) {
            blocks.push(Block::Paragraph(SERVING.to_owned()));
        }
        blocks.push(Block::Paragraph(format!(
            "The card itself holds no row. It gives the numbers of rows exactly. Every other figure is worked out from \
             at least {} rows of {} persons, and is rounded to about its own error. It neither names nor counts a \
             category or class that fewer persons have.",
            self.min_rows, self.fewest_persons
        )));
        blocks
    }
}

fn describe_sharing(site: &SiteFacts) -> String {
    let mut text = match site.shares {
        _ if site.learned.is_some() => {
            describe_sent(site.learned.as_ref().and_then(|it| it.sent.as_ref()))
                + " A learned model predicts by itself, so using it sends nothing."
        }
        Protection::Private => "The model has no shared part, so it cannot be served or teach.".to_owned(),
        Protection::Exact => {
            "The model is shared as it is, without protection. Its answers can tell who was trained on, and can give an \
             unusual person's values away."
                .to_owned()
        }
        Protection::Differential(guarantee) => format!(
            "Others hear only a part of the model that is differentially private for each person, at ε = {} and δ = {}.",
            guarantee.epsilon, guarantee.delta
        ),
        Protection::Protected { fewest_persons } => format!(
            "Others hear only the model's protected part. It is made so that no one person shows in its answers, and \
             it knows no category or class of fewer than {fewest_persons} persons. That is no formal guarantee, and the \
             command confero privacy measures how well it holds."
        ),
    };
    if site.recipe.is_some() {
        text += " The model file is not protected, and must stay at the site.";
    }
    if site.protection == Protection::Private && site.shares != Protection::Private {
        text += " This card judges the site's own predictions, which are as a rule better than those that others hear.";
    }
    text
}

fn describe_sent(sent: Option<&Sent>) -> String {
    let Some(sent) = sent else {
        return "To learn, the site sent other sites rows that were made up or public, and none of its own.".to_owned();
    };
    let kind = match sent.guarantee {
        _ if sent.is_public => "rows of a public table".to_owned(),
        Some(guarantee) => format!("rows that were made up under differential privacy, at {guarantee}"),
        None => "made-up rows, which show what its population is like".to_owned(),
    };
    format!(
        "To learn, the site sent none of its own rows. It sent {} {kind}. They had {} columns.",
        sent.rows,
        sent.columns.len()
    )
}
