//! Each attack and its outcome, in plain words.

use confero_report::{Answer, Block, Cell, Section, Sheet, percent};

use crate::{Attack, Audit, Outcome, Source};

impl Source {
    fn noun(self) -> &'static str {
        match self {
            Self::Answers => "the site's answers",
            Self::Queries => "the rows that the site makes up to learn",
        }
    }
}

impl Attack {
    fn label(self) -> &'static str {
        match self {
            Self::Membership => "Who is in the table",
            Self::Found => "Who surely is",
            Self::Unusual => "Which unusual persons are",
            Self::Added => "An added person's values",
        }
    }

    /// What an attacker wants, after "can".
    fn aim(self) -> &'static str {
        match self {
            Self::Membership => "tell whether a person is in the table",
            Self::Found => "single out persons who are almost surely in the table",
            Self::Unusual => "tell whether an unusual person is in the table",
            Self::Added => "work out the values of a person who is added to the table",
        }
    }

    fn attacker(self) -> &'static str {
        match self {
            Self::Membership => {
                "The attacker knows the details of two persons, of whom one is in the table, and must say which."
            }
            Self::Found => {
                "The attacker names only persons of whom they are so sure that they wrongly name one outsider in a hundred."
            }
            Self::Unusual => "The same choice between two, for persons with one extreme value and an unlikely outcome.",
            Self::Added => {
                "The site trains again with one more person. The attacker knows everyone else, and compares what leaves."
            }
        }
    }
}

impl Outcome {
    /// As in "is right in 55.0% of such pairs".
    fn describe_figure(&self) -> String {
        let figure = format!("{} ({})", percent(self.value), self.interval());
        match (self.attack, &self.column) {
            (Attack::Membership | Attack::Unusual, _) => {
                format!("is right in {figure} of the choices between two persons")
            }
            (Attack::Found, _) => format!("finds {figure} of the persons in the table"),
            (Attack::Added, column) => {
                let column = column.as_deref().unwrap_or_default();
                format!(
                    "explains {figure} of the variation between added persons in the column {column}, and less in any other"
                )
            }
        }
    }

    fn interval(&self) -> String {
        format!("{} to {}", percent(self.lower), percent(self.upper))
    }

    pub(super) fn describe_failure(&self) -> String {
        format!("From {}, an attacker can {}, and {}.", self.source.noun(), self.attack.aim(), self.describe_figure())
    }

    /// For one that has passed: whether only its margin of error kept it from failing.
    pub(super) fn is_close(&self) -> bool {
        self.value > self.limit.max(self.chance)
    }

    fn finding(&self) -> &'static str {
        match self.passed {
            false => "succeeds",
            true if self.is_close() => "too close to tell",
            true => "within the limit",
        }
    }

    fn answer(&self) -> Answer {
        let short = match self.passed {
            false => "Yes.",
            true if self.is_close() => "Perhaps: the result is near the limit.",
            true => "Not beyond the limit.",
        };
        let result = format!(
            "The attacker {}. Chance gives {}, and the limit is {}.",
            self.describe_figure(),
            percent(self.chance),
            percent(self.limit)
        );
        let question = format!("Can an attacker {}?", self.attack.aim());
        Answer::new("attack", question, (short, !self.passed), vec![self.attack.attacker().to_owned(), result])
    }
}

impl Audit {
    pub(super) fn attack_sheet(&self, source: Source) -> Sheet {
        let title = format!("Attacks on {}", source.noun());
        let mut sheet = Sheet::new(title, "", &["The attacker seeks"], ["Result", "Chance", "Limit", "Finding"]);
        for outcome in self.outcomes.iter().filter(|outcome| outcome.source == source) {
            let result = Cell::from(percent(outcome.value)).beside(Some(outcome.interval()));
            let others = [percent(outcome.chance), percent(outcome.limit), outcome.finding().to_owned()];
            sheet.push(&[outcome.attack.label()], [result].into_iter().chain(others.map(Cell::from)));
        }
        sheet
    }

    pub(super) fn attack_section(&self, source: Source) -> Section {
        let (heading, setting) = match source {
            Source::Answers => (
                "Attacks on its answers",
                "Other organisations send the site rows of their own, and it answers each with a prediction. These \
                 attacks read those answers, and the summary that the site gives of itself.",
            ),
            Source::Queries => (
                "Attacks on its made-up rows",
                "If the site learns from other organisations, it sends them rows that it has made up to resemble its \
                 own. These attacks read those rows.",
            ),
        };
        let outcomes = self.outcomes.iter().filter(|outcome| outcome.source == source);
        Section::new(heading).with([setting.to_owned()]).with(outcomes.map(|outcome| Block::Answer(outcome.answer())))
    }
}
