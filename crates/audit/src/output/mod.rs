//! An audit as JSON, as text and as a page for a reader who knows no code. Each opens with the verdict.

mod attacks;
mod disclosure;

use confero_answers::{Guarantee, Protection};
use confero_curator::rho_of;
use confero_report::{Answer, Block, Page, Section};
use serde_json::json;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{Audit, Source};

/// Of the JSON. Keys may be added under one version, and none is taken away or changes its meaning.
const VERSION: u32 = 1;

impl Audit {
    pub fn json(&self) -> String {
        let document = json!({
            "version": VERSION,
            "passed": self.passed(),
            "verdict": self.verdict(),
            "site": self.site,
            "model": self.told.as_ref().map(|(profile, _)| &profile.hash),
            "protection": self.protection.name(),
            "fewest_persons": self.protection.fewest_persons(),
            "guarantee": self.protection.guarantee(),
            "rows": self.rows,
            "persons": self.persons,
            "audited_persons": self.audited_persons,
            "shadows": self.shadows,
            "attacks": self.outcomes,
        });
        format!("{document:#}\n")
    }

    /// The verdict and the table of attacks, for a terminal.
    pub fn text(&self) -> String {
        let sheets = self.sources().map(|source| Block::Sheet(self.attack_sheet(source)));
        let blocks: Vec<Block> = [Block::Answer(self.verdict())].into_iter().chain(sheets).collect();
        Block::text(&blocks)
    }

    /// A self-contained HTML page.
    pub fn report(&self) -> String {
        let mut sections: Vec<Section> = self.sources().map(|source| self.attack_section(source)).collect();
        sections.extend([
            Section::new("What leaves the site").with(self.describe_fields()),
            Section::new("What remains").with(self.describe_remaining_risks()),
            Section::new("How this was measured").with(self.describe_method()),
        ]);
        let lead = vec![Block::Answer(self.verdict()), Block::Paragraph(self.describe_subject())];
        Page { title: format!("Privacy audit of site {}", self.site), lead, sections }.html()
    }

    pub fn verdict(&self) -> Answer {
        let failed = self.outcomes.iter().filter(|outcome| !outcome.passed);
        let mut reasons: Vec<String> = failed.map(|outcome| outcome.describe_failure()).collect();
        let is_exact = self.protection == Protection::Exact;
        if self.passed() {
            reasons.push(format!("None of the {} attacks clearly exceeds its limit.", self.outcomes.len()));
            let close = self.outcomes.iter().filter(|outcome| outcome.is_close()).count();
            reasons.extend((close > 0).then(|| format!("For {close} of them, the result is too close to tell.")));
            let exact = "The model is shared without protection all the same, so other attacks are likely to succeed.";
            reasons.extend(is_exact.then(|| exact.to_owned()));
            let measured = "That is a measurement, and no proof that nobody can be recognised.";
            reasons.push(self.protection.guarantee().map_or(measured.to_owned(), describe_guarantee));
        } else if is_exact {
            let advice = "The model is shared exactly, without protection. If its rows are about people, train it again \
                          with protection, and do not share this one.";
            reasons.push(advice.to_owned());
        } else {
            let advice = "Do not share from this table as it is. More persons or fewer columns make each person \
                          harder to find.";
            reasons.push(advice.to_owned());
        }
        let short =
            if self.passed() { ("Yes: it passes the audit.", false) } else { ("No: it fails the audit.", true) };
        Answer::new("privacy", "Does what leaves this site keep its persons hidden?", short, reasons)
    }

    fn sources(&self) -> impl Iterator<Item = Source> {
        self.outcomes.chunk_by(|a, b| a.source == b.source).map(|outcomes| outcomes[0].source)
    }

    fn describe_subject(&self) -> String {
        let sharing = match (&self.told, self.protection.fewest_persons()) {
            (None, _) => {
                "The model was learned from other sites, and answers nobody else. So the attacks get only made-up rows, \
                 such as the site sends in order to learn unless it asks about a public table."
.to_owned()
            }
            (Some(_), Some(fewest)) => format!(
                "Others hear only a protected copy of the model, which has noise in it and names nothing that fewer \
                 than {fewest} persons have."
            ),
            (Some(_), None) if self.protection.is_protected() => {
                "Others hear only a second model, which was made from noisy sums of the rows and from nothing else."
                    .to_owned()
            }
            (Some(_), None) => "Others hear the model itself, without protection.".to_owned(),
        };
        format!(
            "The site has trained a model on its table of {} persons, in {} rows. The table and the model stay at the \
             site. {sharing} Each result below has its margin of error in brackets, as a 95% confidence interval.",
            self.persons, self.rows
        )
    }

    fn describe_method(&self) -> Vec<String> {
        let sample = match self.audited_persons < self.persons {
            true => format!("a random sample of {} of the table's persons", self.audited_persons),
            false => "the table's persons".to_owned(),
        };
        let model = self.told.as_ref().map(|(profile, _)| format!(", for the shared model {:.12}", profile.hash));
        vec![
            format!(
                "The audit trained {} shadow models with this model's settings and protection, each on half of \
                 {sample}. Since it knows who is in each, it can count how often an attacker is right. The attacker reads \
                 all that leaves, with no limit on the number of questions.",
                self.shadows
            ),
            "Chance is what the same attack scores when it is given wrong facts about who is in each shadow. The range \
             in brackets is a 95% confidence interval. An attack succeeds if that whole range lies above both the limit \
             and chance. The limits are confero's own, and no law or standard sets them. A small table gives wide \
             ranges, so only a large leak would show."
                .to_owned(),
            format!("confero {} made this page{}. It holds no row.", env!("CARGO_PKG_VERSION"), model.unwrap_or_default()),
        ]
    }
}

/// In plain words. The share is that of the best test of a Gaussian mechanism with this cost.
fn describe_guarantee(guarantee: Guarantee) -> String {
    let separation = (2.0 * rho_of(guarantee.epsilon, guarantee.delta)).sqrt();
    let right = (100.0 * Normal::standard().cdf(separation / 2.0)).ceil();
    format!(
        "There is also a proof. What leaves is differentially private for each person, with {guarantee}: whatever an \
         attacker knows or does, and however many questions they ask, no outcome is more than {:.1} times as likely with \
         a person in the table as without, but for a chance of δ. Someone who knows every other row, and must tell a \
         table with that person from one without, is right at most about {right} times in 100, where a coin is right \
         50 times. That holds for one release, and each new model or set of queries adds to it.",
        // A bound may only be rounded up.
        (10.0 * guarantee.epsilon.exp()).ceil() / 10.0
    )
}
