//! A site's rows, which go to a curator and nowhere else.

use confero_answers::Guarantee;
use confero_curator::{Curator, rho_of};
use confero_dictionary::Dictionary;
use confero_notice::Notice;
use confero_table::Table;
use confero_task::Framing;

use crate::{NoisyModel, NoisyPopulation, domain::Plan};

/// Each method that returns something noisy is a release of its own, at the whole of the guarantee's cost.
pub struct Confidential<'a> {
    table: &'a Table,
    persons: Option<Vec<u32>>,
    plan: Plan,
    guarantee: Guarantee,
}

impl<'a> Confidential<'a> {
    /// `table` is in the dictionary's terms, and nothing may have been done to a row that depends on other rows.
    /// `persons` are `[rows]`. Only the table's header is read here.
    pub fn new(
        table: &'a Table,
        persons: Option<Vec<u32>>,
        (target, framing): (&str, &Framing),
        dictionary: Option<&Dictionary>,
        guarantee: Guarantee,
    ) -> Result<Self, Notice> {
        let dictionary =
            dictionary.ok_or("differential privacy takes its bounds and levels from a dictionary: give one")?;
        let plan = Plan::new(dictionary, target, framing, |name| table.get(name).is_some())?;
        Ok(Self { table, persons, plan, guarantee })
    }

    pub fn model(&self) -> Result<NoisyModel, Notice> {
        NoisyModel::fit(&mut self.curator(), &self.plan, self.guarantee).map_err(|cause| Notice::new(cause, None))
    }

    /// For a member's queries.
    pub fn population(&self) -> Result<NoisyPopulation, Notice> {
        NoisyPopulation::measure(&mut self.curator(), &self.plan.features, 1.0)
            .map_err(|cause| Notice::new(cause, None))
    }

    /// How many numbers tell one row's mean.
    pub fn free_numbers(&self) -> usize {
        self.plan.target.free_numbers()
    }

    fn curator(&self) -> Curator {
        let rho = rho_of(self.guarantee.epsilon, self.guarantee.delta);
        Curator::new(self.table, &self.plan.target.name, self.persons.as_deref(), rho)
    }
}
