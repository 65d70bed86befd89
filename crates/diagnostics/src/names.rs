//! What a column's name says of it, in English. A name is only a hint: every test also reads the cells.

/// Words that end the name of an identifier.
const ID_WORDS: [&str; 6] = ["id", "identifier", "uuid", "guid", "index", "idx"];
/// Words that do so only after a word for whom it identifies.
const NUMBER_WORDS: [&str; 8] = ["id", "no", "nr", "num", "number", "code", "key", "name"];
/// Those whom a table is about.
const SUBJECTS: [&str; 8] = ["patient", "person", "subject", "participant", "respondent", "mrn", "ssn", "nhs"];
const SHORT_SUBJECTS: [&str; 4] = ["pat", "pt", "subj", "usubj"];
/// Those whom a table may be about, or who may only be a category in it.
const HOLDERS: [&str; 24] = [
    "record",
    "case",
    "chart",
    "study",
    "user",
    "customer",
    "client",
    "member",
    "account",
    "employee",
    "student",
    "pupil",
    "child",
    "donor",
    "household",
    "animal",
    "machine",
    "device",
    "engine",
    "unit",
    "serial",
    "first",
    "last",
    "full",
];
const CONTACTS: [&str; 7] = ["name", "surname", "email", "mail", "phone", "telephone", "address"];
const TIME_WORDS: [&str; 17] = [
    "t",
    "time",
    "timestamp",
    "datetime",
    "date",
    "day",
    "week",
    "month",
    "quarter",
    "year",
    "period",
    "hour",
    "minute",
    "second",
    "step",
    "cycle",
    "dt",
];
const BIRTH_WORDS: [&str; 7] = ["birth", "birthdate", "birthday", "dob", "born", "yob", "built"];
const SEX_WORDS: [&str; 4] = ["sex", "gender", "male", "female"];
const BODY_WORDS: [&str; 3] = ["age", "height", "weight"];
const PLACE_WORDS: [&str; 4] = ["postcode", "postal", "zip", "zipcode"];

/// What a name says that its column identifies. Later ones are surer to be the persons of the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Identified {
    /// Such as `ward_id` and `visit_id`.
    Anything,
    /// Such as `customer`, `machine_no` and `surname`.
    Holder,
    /// `id` alone, and `record_id`.
    Record,
    /// Such as `patient`, which may also hold yes and no.
    Subject,
    /// Such as `patient_id` and `subject#`.
    NumberedSubject,
}

/// A name's words, in lower case.
pub(crate) struct Name(Vec<String>);

impl Name {
    pub fn new(name: &str) -> Self {
        let mut spaced = String::new();
        let mut before = ' ';
        for character in name.replace('#', " no").chars() {
            let starts_word = character.is_uppercase() && before.is_lowercase()
                || character.is_ascii_digit() != before.is_ascii_digit();
            spaced.extend(starts_word.then_some(' '));
            spaced.push(if character.is_alphanumeric() { character } else { ' ' });
            before = character;
        }
        Self(spaced.to_lowercase().split_whitespace().flat_map(parted).map(str::to_owned).collect())
    }

    pub fn identified(&self) -> Option<Identified> {
        let words: Vec<&str> = self.0.iter().map(String::as_str).collect();
        let is_subject = |word: &str| SUBJECTS.contains(&word) || SHORT_SUBJECTS.contains(&word);
        Some(match *words.as_slice() {
            [.., who, number] if is_subject(who) && NUMBER_WORDS.contains(&number) => Identified::NumberedSubject,
            ["id", who] if is_subject(who) => Identified::NumberedSubject,
            [who] if SUBJECTS.contains(&who) => Identified::Subject,
            ["id" | "pid" | "eid"] | [.., "record", "id" | "no" | "number"] => Identified::Record,
            [.., who, number] if HOLDERS.contains(&who) && NUMBER_WORDS.contains(&number) => Identified::Holder,
            [who] if HOLDERS.contains(&who) && !["first", "last", "full", "unit"].contains(&who) => Identified::Holder,
            [contact] | ["e", contact] | [contact, "address" | "number" | "no"] if CONTACTS.contains(&contact) => {
                Identified::Holder
            }
            [.., last] if ID_WORDS.contains(&last) && (words.len() == 1 || !["index", "idx"].contains(&last)) => {
                Identified::Anything
            }
            ["id", ..] | ["unnamed", _] | ["row" | "rownames"] | ["row", "no" | "number"] => Identified::Anything,
            _ => return None,
        })
    }

    /// Such as `x1`, `V3` and `a`, as in a simulation or an array.
    pub fn is_anonymous(&self) -> bool {
        let is_number = |word: &String| word.bytes().all(|byte| byte.is_ascii_digit());
        self.0.iter().enumerate().all(|(place, word)| is_number(word) || place == 0 && word.len() == 1)
    }

    /// Such as `day`, but not `day_of_onset`.
    pub fn is_time(&self) -> bool {
        self.0.len() == 1 && self.mentions_time()
    }

    pub fn mentions_time(&self) -> bool {
        self.has(&TIME_WORDS) || self.is_birth()
    }

    pub fn is_birth(&self) -> bool {
        self.has(&BIRTH_WORDS)
    }

    pub fn is_sex(&self) -> bool {
        self.has(&SEX_WORDS)
    }

    pub fn is_place(&self) -> bool {
        self.has(&PLACE_WORDS)
    }

    /// Whether it is a thing that a person has.
    pub fn is_personal(&self) -> bool {
        self.is_birth() || self.is_sex() || self.is_place() || self.has(&BODY_WORDS)
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(&word.as_str()))
    }
}

/// `patientid` as two words. Other words stay whole, since `lipid` and `valid` end alike.
fn parted(word: &str) -> Vec<&str> {
    let known = |who: &&str| [&SUBJECTS[..], &SHORT_SUBJECTS, &HOLDERS].iter().any(|list| list.contains(who));
    let parts = NUMBER_WORDS.iter().find_map(|&number| Some(vec![word.strip_suffix(number).filter(known)?, number]));
    parts.unwrap_or_else(|| vec![word])
}

#[cfg(test)]
mod tests {
    use super::{Identified::*, *};

    #[test]
    fn a_name_is_read_by_its_words() {
        let cases: [(&[&str], _); 6] = [
            (&["patient_id", "PatientID", "subject#", "USUBJID", "NHS number", "id_patient"], Some(NumberedSubject)),
            (&["MRN", "Participant"], Some(Subject)),
            (&["ID", "record_id", "medical record no."], Some(Record)),
            (&["customer", "caseno", "E-mail", "LastName", "phone_number"], Some(Holder)),
            (&["ward_id", "Unnamed: 0", "index"], Some(Anything)),
            (&["lipid", "PT", "patient_age", "body_mass_index", "visit_no", "drug_name", "unit", ""], None),
        ];
        for (names, expected) in cases {
            names.iter().for_each(|name| assert_eq!(Name::new(name).identified(), expected, "{name}"));
        }
    }
}
