//! What leaves the site, and the risks that no attack here measures.

use confero_answers::{ANSWER_FIELDS, Field, PROFILE_FIELDS, Protection, disclosed};
use confero_report::Block;

use crate::Audit;

/// Of a wider table, the other columns are only counted.
const MOST_NAMED: usize = 40;

fn line<Message, Told>(field: &Field<Message, Told>) -> String {
    let optional = if field.needs.is_empty() { "" } else { " (the site's policy can withhold this)" };
    format!("{}{optional}", field.meaning)
}

impl Audit {
    pub(super) fn describe_fields(&self) -> Vec<Block> {
        let mut columns = self.columns[..self.columns.len().min(MOST_NAMED)].join(", ");
        if self.columns.len() > MOST_NAMED {
            columns += &format!(" and {} more", self.columns.len() - MOST_NAMED);
        }
        let mut blocks = vec![
            format!("No row of the table leaves, and no model file. The model reads these columns: {columns}.").into(),
        ];
        if let Some((profile, answers)) = &self.told {
            let told = disclosed(profile);
            let once =
                PROFILE_FIELDS.iter().filter(|field| told.contains_key(field.key) && field.is_for(profile.task()));
            let per_row = ANSWER_FIELDS.iter().filter(|field| field.is_in(answers, profile.task()));
            blocks.extend([
                Block::List("Once for each model, the site tells:".to_owned(), once.map(line).collect()),
                Block::List("About each row that it is asked, it tells:".to_owned(), per_row.map(line).collect()),
            ]);
        }
        let queries = "If the site learns from others, it sends made-up rows in the same columns, without the outcome. They \
                       show what its population is like.";
        blocks.push(queries.to_owned().into());
        blocks
    }

    pub(super) fn describe_remaining_risks(&self) -> Vec<Block> {
        let mut risks = vec![
            match self.protection.guarantee() {
                Some(_) => {
                    "The proof takes the dictionary, the names of the columns and which rows are one person's as public. \
                     The site's state folder adds up what all of its releases have spent."
                }
                None => {
                    "These are known kinds of attack, and a better one may be found. The protection is not differential \
                     privacy, and has no mathematical guarantee."
                }
            },
            "What holds for the site's population leaves on purpose: how common an outcome is, what goes with it, and \
             which values many persons have. That can say something about a person, whether or not they are in the table.",
        ];
        if matches!(self.protection, Protection::Protected { .. }) {
            risks.extend([
                "The noise follows from the table and from a number called the seed, which is 0 unless the site chose \
                 another. Someone who knows the seed and every other row can check a guess about the last person, by \
                 training again and comparing. Knowing the first 32 rows helps such a person too. A secret seed prevents most of that.",
                "A category or an outcome is named once enough persons have it. Someone who knows that one was lacking, \
                 and that one person was added, may learn that person's category.",
                "Each model that the site shares tells a little more. The audit measures one model, and one step to the next. Many models of the same persons, with new seeds or with the rows in a new order, can be averaged.",
            ]);
        }
        risks.extend([
            "Persons were counted as training found them. If rows of one person went unrecognised, that person is less \
             protected than these figures say, as are relatives with nearly the same values.",
            "The model file holds an unprotected part for the site's own use. It must be guarded as the table is.",
            "Whoever asks a federation for a prediction shows their row to the hub and to every site.",
        ]);
        vec![Block::List("A pass leaves these risks:".to_owned(), risks.into_iter().map(str::to_owned).collect())]
    }
}
