//! Which sites get the weight for each site's rows.

use std::cmp::Reverse;

use confero_fusion::Rule;
use confero_report::{Cell, Figure, Heatmap, Sheet, percent};
use confero_trial::WEIGHT_CAPTION;

use crate::{measurements::Measurements, scope::SiteSize};

/// No more fit across a page.
const MOST_MAPPED: usize = 40;

impl Measurements {
    pub(super) fn weight_figure(&self) -> Figure {
        let sites = &self.scope.sites;
        let shown = mapped(sites);
        let mut title = format!("Rule {}", Rule::default());
        if shown.len() < sites.len() {
            title += &format!(" (the {} largest of {} sites)", shown.len(), sites.len());
        }
        let shares = shown.iter().map(|&home| shown.iter().map(|&site| self.weights[home][site]).collect()).collect();
        let map = Heatmap { title, names: shown.iter().map(|&site| name_in_map(&sites[site].name)).collect(), shares };
        Figure::heatmaps(format!("{WEIGHT_CAPTION} Weight off the diagonal goes to other sites."), &[map])
    }

    /// Every site, and all by name.
    pub(super) fn weight_sheet(&self) -> Sheet {
        let note = "For each site's test rows: its own mean weight, and the other site that gets the most.";
        let labels = ["Rows of", "Weightiest other site"];
        let mut sheet = Sheet::new("Whose answers count", note, &labels, ["Its weight", "Own weight"]);
        for (home, (site, weights)) in self.scope.sites.iter().zip(&self.weights).enumerate() {
            let others = (0..weights.len()).filter(|&other| other != home && weights[other] > 0.0);
            let other = others.max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
            let name = other.map_or(Cell::DASH, |other| &self.scope.sites[other].name);
            let shares = [other, Some(home)].map(|site| Cell::or_dash(site.map(|site| percent(weights[site]))));
            sheet.push(&[&site.name, name], shares);
        }
        sheet
    }
}

/// The largest sites. Those named by numbers are in their order, so that sites 1 to 20 have the columns 1 to 20.
fn mapped(sites: &[SiteSize]) -> Vec<usize> {
    let mut shown: Vec<usize> = (0..sites.len()).collect();
    shown.sort_by_key(|&site| Reverse(sites[site].rows));
    shown.truncate(MOST_MAPPED);
    shown.sort_by_key(|&site| (sites[site].name.parse::<i64>().unwrap_or(i64::MAX), site));
    shown
}

/// A bare number would be taken for that of a column.
fn name_in_map(name: &str) -> String {
    if name.parse::<f64>().is_ok_and(f64::is_finite) { format!("site \"{name}\"") } else { name.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_map_keeps_the_largest_sites_in_the_order_of_their_numbers() {
        let mut sites: Vec<SiteSize> = (1..=50).map(|rows| SiteSize { name: rows.to_string(), rows }).collect();
        sites.sort_by(|a, b| a.name.cmp(&b.name));
        assert!(mapped(&sites).into_iter().map(|site| sites[site].rows).eq(11..=50));
        assert_eq!([name_in_map("9"), name_in_map("north")], ["site \"9\"", "north"]);
    }
}
