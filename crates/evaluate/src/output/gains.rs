//! Tables and plots of gains.

use confero_learn::{DecidingRow, Draw, Finding, Gain};
use confero_report::{Cell, Dot, DotAxis, DotPanel, Figure, Sheet, four_digits};

use super::cut::{FAR_FACTOR, cut_row};
use crate::{
    approach::Approach,
    comparisons::{for_clients, for_members},
    measurements::Measurements,
    phrases::{interval_name, signed_percent},
};

impl Measurements {
    pub(super) fn explain_terms(&self) -> String {
        let measure = self.scope.terms().error_meaning.replace("{target}", &self.scope.target);
        format!(
            "A member is a site that takes part. It can ask the others about rows that it makes up, and learn a model \
             of its own from their answers. A client holds no model: it sends its rows to all sites, whose answers \
             are fused into one. {measure}"
        )
    }

    /// Each site's gain from `approach` over its own model, the largest first.
    pub(super) fn site_sheet(&self, approach: Approach) -> Sheet {
        let (column, means) = if approach == Approach::Learned { ("Learned", "learning") } else { ("Fused", "fusing") };
        let title = format!("Each site's {} on its own rows, and its gain from {means}", self.measure());
        let note = format!(
            "A gain is the share by which the {} is lower, so a loss is negative. It is clear if its interval excludes \
             zero and it is 1% or more, with or without any one {}. About one site in twenty can look clear by chance.",
            self.measure(),
            self.scope.draw().name()
        );
        let head = ["Gain", &interval_name(), "Finding", "Alone", column, "Rows"].map(str::to_owned);
        let mut sheet = Sheet::new(title, note, &["Site"], head);
        for (position, gain) in self.comparisons.of(approach, Approach::OWN_SITE).sorted_sites() {
            let site = &self.scope.sites[position];
            let error = |approach| four_digits(self.of(approach).sites[position][self.scope.measure().key].mean);
            let others = [error(Approach::OWN_SITE), error(approach), site.rows.to_string()];
            sheet.push(&[&site.name], gain_cells(&gain, self.scope.draw()).into_iter().chain(others.map(Cell::from)));
        }
        sheet
    }

    pub(super) fn site_figure(&self, approach: Approach) -> Figure {
        let sites = self.comparisons.of(approach, Approach::OWN_SITE).sorted_sites();
        // One site's loss, or the interval of a site with few rows, can reach so far that no other could be read.
        let least = (FAR_FACTOR * sites[(sites.len() - 1) / 2].1.estimate).min(-1.0);
        let mut caption = format!(
            "How much {} lowers each site's {} from that of its own model, with a {}.",
            if approach == Approach::Learned { "learning" } else { "fusing" },
            self.measure(),
            interval_name()
        );
        if sites.iter().any(|(_, gain)| gain.lower < least) {
            caption += " The longest lines are cut short on the left; the table has their ends.";
        }
        let row = |(position, gain): &(usize, Gain)| {
            let name = &self.scope.sites[*position].name;
            cut_row(name, gain_dot(gain), [100.0 * least, 100.0], &signed_percent(gain.estimate))
        };
        let panel = DotPanel { title: String::new(), rows: sites.iter().map(row).collect() };
        let series = [Finding::Helps, Finding::Harms, Finding::NoClearGain].map(|it| it.label().to_owned());
        Figure::dots(caption, &series, DotAxis { unit: "%", includes_zero: true }, &[panel])
    }

    pub(super) fn member_sheet(&self) -> Sheet {
        let note = "Gains are over each site on its own. FedAvg trains one network by averaging the sites' parameters.";
        let mut sheet = self.approach_sheet("What members could do, on their own rows", note);
        self.push_approaches(&mut sheet, &for_members(), Approach::OWN_SITE);
        sheet
    }

    pub(super) fn client_sheet(&self) -> Sheet {
        let note = "Gains are over the best single site, which validation rows pick. The last two lines treat each \
                    site in turn as one that has not joined, and compare with each other.";
        let mut sheet = self.approach_sheet("What a client could use, with no site given", note);
        self.push_approaches(&mut sheet, &for_clients(), Approach::BestSite);
        self.push_approaches(&mut sheet, &[Approach::NEW_SITE], Approach::BestOtherSite);
        sheet
    }

    /// A line for the base, and one for each approach's gain over it.
    fn push_approaches(&self, sheet: &mut Sheet, approaches: &[Approach], base: Approach) {
        let mut push = |approach: Approach, gain: [Cell; 3]| {
            let cells = [self.error(approach).into()]
                .into_iter()
                .chain(gain)
                .chain([approach.shares(self.scope.task()).into()]);
            sheet.push(&[&approach.label(self.scope.task())], cells);
        };
        push(base, [Cell::DASH, Cell::DASH, "the base"].map(Cell::from));
        for &approach in approaches {
            push(approach, gain_cells(&self.comparisons.of(approach, base).overall, self.scope.draw()));
        }
    }

    fn approach_sheet(&self, title: &str, note: &str) -> Sheet {
        let head = [&self.scope.measure().title(), "Gain", &interval_name(), "Finding", "A site shares"];
        Sheet::new(title, note, &["Approach"], head)
    }
}

fn gain_cells(gain: &Gain, draw: Draw) -> [Cell; 3] {
    let finding = match (gain.deciding_row, gain.finding) {
        (Some(DecidingRow { row, .. }), _) => match draw {
            Draw::Row => format!("turns on row {}", row + 1),
            Draw::Group => format!("turns on row {}'s group", row + 1),
            Draw::Stretch => format!("turns on row {}'s time", row + 1),
        },
        (None, finding) => finding.label().to_owned(),
    };
    [signed_percent(gain.estimate).into(), interval(gain).into(), Cell::from(finding).bold_if(gain.is_clear_loss())]
}

fn interval(gain: &Gain) -> String {
    format!("{} to {}", signed_percent(gain.lower), signed_percent(gain.upper))
}

/// In percent.
fn gain_dot(gain: &Gain) -> Dot {
    let series = match gain.finding {
        Finding::Helps => 0,
        Finding::Harms => 1,
        Finding::NoClearGain => 2,
    };
    let tip = format!("{} ({})", signed_percent(gain.estimate), interval(gain));
    Dot { series, value: 100.0 * gain.estimate, range: [100.0 * gain.lower, 100.0 * gain.upper], tip }
}
