use std::fs;

use confero_dictionary::{Dictionary, FieldType, Role, Translation};

use crate::{PATIENTS, assert_mentions, columns, dictionary, table};

pub const REDCAP: &str = r#""Variable / Field Name","Form Name","Field Type","Field Label","Choices, Calculations, OR Slider Labels","Field Note","Text Validation Type OR Show Slider Number","Text Validation Min","Text Validation Max",Identifier?
record_id,a,text,Record,,,,,,
born,a,text,Born,,,date_dmy,,today,y
intro,a,descriptive,Welcome,,,,,,
weight,a,text,"<div class=""rich-text-field-label""><p>Body <b>weight</b></p></div>",,kg,number_1dp,30,200,
grade,a,radio,Grade <5,"1, Mild, or none | 2, Severe| 3, Other | 4, other",as judged,,,,
history,a,checkbox,History,"1, Stroke | B, Gout | -99, Unknown",,,,,
smoker,a,yesno,Smoker,,,,,,
pain,a,slider,Pain,None | Worst,,number,,10,
remarks,a,notes,Remarks,,,,,,
,,,,,,,,,
"#;

fn with_field(field: &str) -> String {
    format!(r#"{{"fields": [{{"name": "x", {field}}}]}}"#)
}

#[test]
fn a_table_schema_reads_back_as_it_was_written() {
    let dated = r#""type": "date", "format": "%d/%m/%Y", "constraints": {"exclusiveMinimum": "31/01/2020"}"#;
    for text in [PATIENTS, REDCAP, &with_field(dated)] {
        let read = dictionary(text);
        assert_eq!(Dictionary::parse(&read.to_json()).unwrap(), (read.clone(), Vec::new()));
        assert_eq!(serde_json::from_value::<Dictionary>(serde_json::to_value(&read).unwrap()).unwrap(), read);
    }
    assert_eq!(dictionary(&with_field(dated)).fields()[0].allowed(), "a date, above 2020-01-31");
    let patients = dictionary(PATIENTS);
    assert_eq!(patients.field("WEIGHT").unwrap().allowed(), "a number in kg, 30 to 200");
    assert_eq!(patients.with_role(Role::Target).unwrap().positive_class.as_deref(), Some("1"));
    let features: Vec<String> = patients.features().into_iter().map(|it| format!("{} {}", it.name, it.kind)).collect();
    assert_eq!(features, ["age number", "sex level", "weight number", "pain level", "smoker level", "seen date"]);
}

#[test]
fn redcap_gives_a_field_for_each_box_and_none_for_an_identifier() {
    let (read, warnings) = Dictionary::parse(REDCAP).unwrap();
    let names: Vec<&str> = read.fields().iter().map(|field| field.name.as_str()).collect();
    assert_eq!(
        names,
        ["record_id", "weight", "grade", "history___1", "history___b", "history____99", "smoker", "pain"]
    );
    assert_eq!(warnings[0].cause, r#"left out as free text, files or identifiers: "born", "remarks""#);
    let [record, weight, grade, stroke, .., pain] = read.fields() else { panic!() };
    assert_eq!(record.role, Some(Role::Person));
    assert_eq!(
        (weight.title.as_deref(), weight.allowed().as_str()),
        (Some("Body weight"), "a number in kg, 30 to 200")
    );
    assert_eq!((grade.title.as_deref(), grade.field_type), (Some("Grade <5"), FieldType::Integer));
    assert_mentions(grade.allowed(), r#""1" for "Mild, or none", "2" for "Severe", "3" for "Other (3)""#);
    assert_eq!(stroke.title.as_deref(), Some("History (choice=Stroke)"));
    assert_eq!(pain.allowed(), "a whole number, 0 to 10");

    let labelled = table(&["grade|Severe|1", "history___1|Checked|Unchecked", "smoker|No|Yes"], &[]);
    let translated = Translation::plain(read.into()).translate(&labelled).table;
    assert_eq!(columns(&translated), ["grade|2|1", "history___1|1|0", "smoker|0|1"]);
}

#[test]
fn a_file_reads_the_same_as_windows_and_spreadsheets_save_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dictionary");
    let read = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        Dictionary::read(&path).map(|(dictionary, _)| dictionary)
    };
    let api = "field_name,field_type,field_label\nid,text,Größe\nsmoker,yesno,Smoker\n";
    for (plain, saved) in [(PATIENTS, PATIENTS.to_owned()), (api, api.replace(',', ";")), (api, api.replace(',', "\t"))]
    {
        let saved = format!("\u{feff}{}", saved.replace('\n', "\r\n"));
        assert_eq!(read(saved.as_bytes()).unwrap(), dictionary(plain));
        assert_eq!(
            read(&saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(),
            dictionary(plain)
        );
    }
    assert_mentions(
        read(b"field_name,field_label\nid,Gr\xf6\xdfe").unwrap_err(),
        "dictionary: it is not text in UTF-8",
    );
    assert_mentions(read(&vec![b' '; (4 << 20) + 1]).unwrap_err(), "larger than 4 MiB");
}

#[test]
fn redcap_reads_the_same_after_a_spreadsheet_has_rewritten_it() {
    let plain = "field_name,field_type,text_validation_type_or_show_slider_number,text_validation_min\n\
                 id,text,,\nseen,text,date_ymd,2020-01-31\ndose,text,number,2000.5\n";
    let saved = "field_type;field_name;text_validation_type_or_show_slider_number;text_validation_min\n\
                 text;id;;\n  \ntext;seen;date_ymd;31.01.2020\ntext;dose;number;2.000,5\n";
    assert_eq!(dictionary(saved), dictionary(plain));
    assert_mentions(Dictionary::parse(&saved.replace("31.01.", "02/01/")).unwrap_err(), "is no date such as");
    assert_mentions(Dictionary::parse(&saved.replace("id;;", "id")).unwrap_err(), "its row has 2 cells");
}

#[test]
fn a_dictionary_that_is_damaged_or_contradicts_itself_is_refused_with_the_cause() {
    let many = format!(r#""type": "integer", "categories": {:?}"#, (0..1001).collect::<Vec<_>>());
    let of_one_field = [
        (r#""title": "no type""#, r#"field "x": its type is "any", but must be number"#),
        (r#""type": "number", "type": "string""#, "duplicate field `type`"),
        (r#""type": "number", "role": "outcome""#, "unknown variant `outcome`"),
        (
            r#""type": "number", "constraints": {"minimum": 5, "maximum": 1}"#,
            "its minimum, 5, is not below its maximum, 1",
        ),
        (r#""type": "number", "constraints": {"minimum": "NaN"}"#, "a bound is not finite"),
        (r#""type": "date", "constraints": {"minimum": "soon"}"#, r#"its minimum, "soon", is no date"#),
        (r#""type": "string", "constraints": {"minimum": 1}"#, "text has no minimum or maximum"),
        (r#""type": "string", "categories": []"#, "categories is empty"),
        (r#""type": "string", "categories": ["a", "A"]"#, r#""A" is there twice"#),
        (r#""type": "integer", "categories": ["a"]"#, r#""a" is no integer"#),
        (r#""type": "integer", "categories": [1, 9], "missingValues": ["9"]"#, "is also among its missingValues"),
        (r#""type": "integer", "categories": [1, 9], "constraints": {"maximum": 5}"#, "lies outside its bounds"),
        (r#""categories": [{"value": 1, "label": "a"}, {"value": 2, "label": "a"}]"#, "has the label of another"),
        (r#""categories": ["a"], "constraints": {"enum": ["b"]}"#, "not among its categories"),
        (r#""categories": ["a"], "positiveClass": "b""#, "is none of its categories"),
        (r#""type": "boolean", "trueValues": ["x"], "falseValues": ["X"]"#, "both true and false"),
        (r#""type": "date", "role": "target""#, "a date cannot be the target"),
        (r#""type": "number", "role": "event""#, "an event must be a boolean"),
        (&many, "it has 1001 categories, but may have at most 1000"),
    ];
    let whole = [
        (PATIENTS[..200].to_owned(), "EOF while parsing"),
        (PATIENTS.replace("\"sex\"", "\"Age\""), r#"two fields are named "Age""#),
        (PATIENTS.replace("\"person\"", "\"target\""), r#"both "patient" and "died" have the role target"#),
        (r#"{"fields": []}"#.to_owned(), "it has no field"),
        ("age,sex\n50,F\n".to_owned(), "neither a Table Schema"),
        (REDCAP.replace("2, Severe", "Severe"), r#"field "grade": the choice "Severe" has no code"#),
        (REDCAP.replace("yesno", "maybe"), r#""maybe" is no field type"#),
    ];
    for (text, cause) in of_one_field.map(|(field, cause)| (with_field(field), cause)).into_iter().chain(whole) {
        assert_mentions(Dictionary::parse(&text).unwrap_err(), cause);
    }
}

#[test]
fn what_has_no_effect_is_warned_of() {
    let text = r#"{"primaryKey": "id", "fields": [{"name": "id", "type": "integer"}, {"name": "where", "type": "geopoint"},
        {"name": "x", "type": "number", "minimum": 0, "rdfType": "y", "constraints": {"maximun": 1}}]}"#;
    let (read, warnings) = Dictionary::parse(text).unwrap();
    assert_eq!(read.features().len(), 1);
    let expected = [
        r#"field "where": it is left out, since no model can use the type geopoint"#,
        r#"field "x": "minimum" has no effect where it stands"#,
        r#"field "x": "maximun" has no effect, but "maximum" would"#,
    ];
    assert_eq!(warnings.iter().map(|it| it.cause.as_str()).collect::<Vec<_>>(), expected);
}
