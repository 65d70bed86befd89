//! What can be asked of any set of sites.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use confero_answers::{Answerer, Roster, SiteSummary, parsed_columns};
use confero_dictionary::{Dictionary, Mapping, Role, Translation};
use confero_fusion::{FusionOptions, Predictions, Reply, fuse};
use confero_learn::{Member, Queries, Replies};
use confero_notice::Notice;
use confero_table::{Declared, Feature, Kind, Table};
use confero_task::{TargetError, Task, with_signed_times};

#[cfg(feature = "hub")]
use crate::hub::{Hub, Journal};
use crate::{
    Acceptance, LocalSites, Receipt, Site, SitesError, Teaching,
    translation::{Teacher, joined_dictionary},
};

/// A clone shares the models, or the connection.
#[derive(Clone)]
pub enum Sites {
    Local(LocalSites),
    #[cfg(feature = "hub")]
    Hub(Hub),
}

impl Sites {
    /// A hub's is as it was on connecting.
    pub fn roster(&self) -> &Roster {
        match self {
            Self::Local(local) => local.federation.roster(),
            #[cfg(feature = "hub")]
            Self::Hub(hub) => &hub.roster,
        }
    }

    /// `None` for a hub that does not know it yet.
    pub fn task(&self) -> Option<Task> {
        match self {
            Self::Local(_) => Some(self.roster().outcome.task),
            #[cfg(feature = "hub")]
            Self::Hub(hub) => hub.client.schema().task,
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Local(local) => local.sites.len(),
            #[cfg(feature = "hub")]
            Self::Hub(hub) => hub.client.attendance().sites,
        }
    }

    /// Empty for a hub.
    pub fn local(&self) -> &[Site] {
        match self {
            Self::Local(local) => &local.sites,
            #[cfg(feature = "hub")]
            Self::Hub(_) => &[],
        }
    }

    /// Whether queries leave this machine.
    pub fn is_remote(&self) -> bool {
        !matches!(self, Self::Local(_))
    }

    /// Of the sites that are there now. It sends no row.
    pub fn summaries(&self) -> Result<Vec<SiteSummary>, SitesError> {
        match self {
            Self::Local(local) => Ok(local.federation.profiles().map(SiteSummary::of).collect()),
            #[cfg(feature = "hub")]
            Self::Hub(hub) => hub.summaries(),
        }
    }

    /// The columns that queries should have.
    pub fn columns(&self) -> impl Iterator<Item = &Feature> {
        self.roster().columns.iter().filter(|column| column.kind != Kind::Empty)
    }

    /// Those of [`Self::columns`] that some site reads. A hub's schema may have more.
    pub fn used_columns(&self) -> Vec<Feature> {
        let unused: &[String] = match self {
            Self::Local(_) => &[],
            #[cfg(feature = "hub")]
            Self::Hub(hub) => hub.client.unused_columns(),
        };
        self.columns().filter(|column| !unused.contains(&column.name)).cloned().collect()
    }

    /// See [`parsed_columns`].
    pub fn parsed_columns(&self) -> Vec<String> {
        match self {
            Self::Local(local) => parsed_columns(&self.roster().columns, local.federation.profiles()),
            #[cfg(feature = "hub")]
            Self::Hub(hub) => hub.client.attendance().parsed.clone(),
        }
    }

    /// How each site's table was read. A hub does not tell.
    pub fn declared(&self) -> impl Iterator<Item = &Declared> {
        self.local().iter().map(|site| &*site.declared)
    }

    /// How queries are put into the sites' terms. `None` if they have no dictionary.
    pub fn translation(&self) -> Result<Option<&Translation>, SitesError> {
        match self {
            Self::Local(local) => {
                local.translation.as_ref().map(Option::as_deref).map_err(|cause| SitesError::Dictionary(cause.clone()))
            }
            #[cfg(feature = "hub")]
            Self::Hub(hub) => Ok(hub.translation.as_deref()),
        }
    }

    /// For times to an event: the column that tells whether it was seen, if a model or the dictionary names it.
    pub fn event(&self) -> Option<String> {
        let stated = self.translation().ok().flatten().and_then(|it| it.dictionary().with_role(Role::Event));
        let trained = self.local().iter().find_map(|site| site.model()?.framing().event());
        stated.map(|field| &field.name[..]).or(trained).map(str::to_owned)
    }

    /// See [`with_signed_times`]. The table is in the terms of the sites' dictionary, if they have one.
    pub fn with_signed_times(&self, table: &Table, time: &str, event: &str) -> Result<Table, TargetError> {
        match self.translation().ok().flatten().and_then(|it| it.dictionary().field(event)) {
            Some(field) => with_signed_times(&field.with_events_as_ones(table)?, time, event),
            None => with_signed_times(table, time, event),
        }
    }

    /// The columns of a table of queries from which the `wanted` ones are had.
    pub fn columns_for(&self, wanted: Vec<Feature>, truth: Option<&str>) -> Vec<Feature> {
        self.translation().ok().flatten().map(|translation| translation.columns_for(&wanted, truth)).unwrap_or(wanted)
    }

    /// For queries that `mapping` describes, in place of any that a model remembers.
    pub fn with_mapping(self, mapping: Mapping) -> Result<Self, Notice> {
        match self {
            Self::Local(local) => local.with_mapping(mapping).map(Self::Local),
            #[cfg(feature = "hub")]
            Self::Hub(mut hub) => {
                hub.translation = crate::translation::remapped(hub.translation.take(), mapping)?;
                Ok(Self::Hub(hub))
            }
        }
    }

    /// Says so if all models remember one mapping, as a site's own and its learned one do, and it is not applied.
    fn unused_mapping(&self) -> Option<String> {
        let mappings: Vec<&Mapping> =
            self.local().iter().map(|site| Some(site.model()?.translation()?.mapping())).collect::<Option<_>>()?;
        let is_shared = mappings.len() > 1 && !mappings[0].is_empty() && mappings.iter().all(|it| *it == mappings[0]);
        let is_applied = self.translation().ok()?.is_some_and(|translation| !translation.mapping().is_empty());
        (is_shared && !is_applied)
            .then(|| "several models read queries in the dictionary's terms, and not by their mapping".to_owned())
    }

    /// Checks that the sites mean by their columns what a member with this dictionary does.
    pub fn admit_as_teachers(&self, ours: Option<&Dictionary>) -> Result<(), SitesError> {
        let theirs = match self {
            Self::Local(local) => joined_dictionary(&local.sites).map_err(SitesError::Dictionary)?,
            #[cfg(feature = "hub")]
            Self::Hub(hub) => hub.translation.as_ref().map(|translation| translation.dictionary().clone()),
        };
        let joined = ours.zip(theirs).map(|(ours, theirs)| ours.joined(&theirs)).transpose();
        joined.map(drop).map_err(|cause| SitesError::Dictionary(cause.at("the teachers")))
    }

    /// Of acceptances that no longer hold, and of the columns on which the sites differ.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for site in self.local() {
            if let Acceptance::Outdated(warning) = &site.acceptance {
                warnings.push(warning.clone());
            }
        }
        #[cfg(feature = "hub")]
        if let Self::Hub(hub) = self {
            warnings.extend(hub.client.lone_columns().iter().map(ToString::to_string));
        }
        warnings.extend(self.unused_mapping());
        warnings.extend(self.translation().ok().flatten().and_then(Translation::target_warning));
        let uncompared = &self.roster().uncompared;
        if !uncompared.is_empty() {
            warnings.push(format!(
                "not every site has these columns, or has them as one kind: {uncompared:?}. They play no part in \
                 judging which site knows a row best"
            ));
        }
        let parsed = self.parsed_columns();
        if !parsed.is_empty() {
            warnings.push(format!(
                "these columns are sent as text: {parsed:?}. A site with numbers or dates there reads only plain \
                 numbers and ISO dates, and any other cell as empty: train all sites to read them as one kind"
            ));
        }
        warnings
    }

    /// The columns that `rows` lacks, and that a hub sends to its sites as empty cells.
    #[cfg_attr(not(feature = "hub"), expect(unused_variables))]
    pub fn filled_as_empty(&self, rows: &Table) -> Vec<String> {
        match self {
            Self::Local(_) => Vec::new(),
            #[cfg(feature = "hub")]
            Self::Hub(hub) => hub.client.filled_as_empty(rows),
        }
    }

    /// A hub is sent the columns of its schema, and no others.
    pub fn predict(&self, rows: &Table, fusion: FusionOptions) -> Result<Predictions, SitesError> {
        match self {
            Self::Local(local) => Ok(local.federation.predict(rows, &fusion.check()?)?),
            #[cfg(feature = "hub")]
            Self::Hub(hub) => hub.predict(rows, fusion),
        }
    }

    /// `[fusions]`. Sites in this process are asked once, and those of a hub once for each.
    pub fn predict_each(&self, rows: &Table, fusions: &[FusionOptions]) -> Result<Vec<Predictions>, SitesError> {
        match self {
            Self::Local(local) => {
                let answers = local.federation.ask(rows);
                let replies = Reply::uncapped(local.federation.profiles(), &answers);
                fusions.iter().map(|it| Ok(fuse(&replies, rows, local.federation.units(), &it.check()?)?)).collect()
            }
            #[cfg(feature = "hub")]
            Self::Hub(hub) => fusions.iter().map(|&fusion| hub.predict(rows, fusion)).collect(),
        }
    }

    /// Checks that the sites can teach `member`, and makes its queries for their columns. It sends nothing.
    pub fn queries_of(&self, member: &Member<'_>) -> Result<Queries, SitesError> {
        match self {
            Self::Local(local) => {
                local.sites.iter().try_for_each(Site::check_may_teach)?;
                let teachers: Vec<Site> = local.sites.iter().map(Site::as_heard).collect();
                Ok(member.queries_for(&teachers.iter().map(Site::profile).collect::<Vec<_>>())?)
            }
            #[cfg(feature = "hub")]
            Self::Hub(hub) => {
                member.check_target(&hub.roster.target)?;
                hub.client.schema().task.map_or(Ok(()), |task| member.check_task(task))?;
                Ok(member.queries(Some(&hub.roster.columns))?)
            }
        }
    }

    /// Where the answers are kept while `model` is being learned, if they cost the sites' budgets.
    pub fn journal_beside(&self, model: &Path) -> Option<PathBuf> {
        let mut path = model.as_os_str().to_owned();
        path.push(".answers");
        self.is_remote().then(|| path.into())
    }

    /// Each site's own answers to `queries`. The member's own site is not asked.
    #[cfg_attr(not(feature = "hub"), expect(unused_variables))]
    pub fn teach(
        &self,
        member: &Member<'_>,
        queries: &Queries,
        how: &Teaching<'_>,
    ) -> Result<(Replies, Receipt), SitesError> {
        match self {
            Self::Local(local) => {
                let sites: Vec<_> =
                    local.sites.iter().map(|site| Arc::new(Teacher(site.as_heard())) as Arc<dyn Answerer>).collect();
                let replies = member.ask(queries, &sites, &local.federation.units().accepted())?;
                #[cfg(feature = "hub")]
                let replies = {
                    let files = Vec::from_iter(local.sites.iter().filter_map(|site| site.replied.as_deref()));
                    crate::replied::checked(replies, &files, &self.roster().uncompared, member, how.log)?
                };
                Ok((replies, Receipt::default()))
            }
            #[cfg(feature = "hub")]
            Self::Hub(hub) => {
                let mut journal = how.journal.map(Journal::open).transpose()?;
                Ok((hub.teach(member, queries, how, journal.as_mut())?, Receipt { journal }))
            }
        }
    }
}
