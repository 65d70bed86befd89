//! Which items of TRIPOD+AI (Collins and others, BMJ 2024) the card answers, and which only the authors can.

use confero_report::{Cell, Sheet};

/// The items, the section that answers them, and what is left to the authors.
const ITEMS: [[&str; 3]; 8] = [
    ["1 to 4", "The first page has the results for an abstract.", "Title, background, intended use and objectives."],
    ["5 to 7", Cell::DASH, "Sources and dates of the data, setting, eligibility, treatments and preparation."],
    [
        "8 to 11",
        "The model; The rows",
        "How outcome and predictors were measured, blinding, why this sample size, and why cells are empty.",
    ],
    [
        "12 to 16",
        "The model; the notes under each table",
        "The reasons for the thresholds and subgroups, and how the settings differ.",
    ],
    [
        "17 to 19",
        "What leaves a site",
        "Ethical approval, funding, conflicts, protocol, registration, sharing, and patients' involvement.",
    ],
    ["20 to 22", "The model; The rows", "The flow of participants, and how others can get the model."],
    ["23, 24", "Errors, and the sections after it", "Any updating of the model. This card makes none."],
    ["25 to 27", "Limits", "Interpretation, further limits, and use in current care."],
];

pub(super) fn checklist_sheet() -> Sheet {
    let note = "TRIPOD+AI is the checklist by which journals ask for a clinical prediction model to be reported.";
    let mut sheet = Sheet::new("TRIPOD+AI", note, &["Items", "On this card", "Only the authors can add"], [""; 0]);
    ITEMS.iter().for_each(|item| sheet.push(item, [""; 0]));
    sheet
}
