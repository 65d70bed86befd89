use crate::{PATIENTS, assert_mentions, dictionary};

#[test]
fn a_change_that_keeps_the_meaning_is_compatible() {
    let changes = [
        ("Body weight", "Weight"),
        (r#""fields": ["#, r#""fields": [{"name": "pulse", "type": "integer"},"#),
        (r#""maximum": 200"#, r#""maximum": 300"#),
        (r#"["female", "male"]"#, r#"["male", "female", "other"]"#),
        (r#""age", "type": "integer""#, r#""age", "type": "number""#),
    ];
    let old = dictionary(PATIENTS);
    assert_eq!(old.differences(&old), []);
    for (from, to) in changes {
        let new = dictionary(&PATIENTS.replace(from, to));
        assert_eq!((new.differences(&old).len(), new.admit(&old)), (1, Ok(())), "{to}");
        assert_eq!(old.joined(&new).unwrap().fields().len(), new.joined(&old).unwrap().fields().len());
    }
}

#[test]
fn any_other_is_refused_with_the_difference() {
    let changes = [
        (r#""kg""#, r#""lb""#, r#""weight" has the unit "lb" here, and the unit "kg" in the model"#),
        (
            r#"["female", "male"]"#,
            r#"["F", "M"]"#,
            r#""sex" has the category "female", "male" in the model, but not here"#,
        ),
        (r#""Mild""#, r#""Strong""#, r#""pain" has "1" for "Strong" here, and for "Mild" in the model"#),
        (
            r#""type": "string", "categories": ["female", "male"]"#,
            r#""type": "boolean""#,
            r#""sex" holds yes or no here"#,
        ),
        (r#""age""#, r#""years""#, r#""age" is in the model, but not in the dictionary here"#),
        (
            r#""unit": "years", "constraints": {"minimum": 18, "maximum": 110}"#,
            r#""constraints": {"minimum": 216}"#,
            "is at least 216 here",
        ),
        (
            r#""fields": ["#,
            r#""fields": [{"name": "x", "type": "number", "constraints": {"required": true}},"#,
            "is required here",
        ),
        (r#""positiveClass": true"#, r#""positiveClass": false"#, r#"has the positive class "0" here"#),
    ];
    for (from, to, cause) in changes {
        assert_mentions(dictionary(&PATIENTS.replace(from, to)).admit(&dictionary(PATIENTS)).unwrap_err(), cause);
    }
    assert!(dictionary(&PATIENTS.replace("kg", "lb")).joined(&dictionary(PATIENTS)).is_err());
}

#[test]
fn a_dictionary_without_a_unit_hides_no_conflict_between_two_others() {
    let joined = dictionary(&PATIENTS.replace(r#""unit": "kg", "#, "")).joined(&dictionary(PATIENTS)).unwrap();
    assert_mentions(joined.joined(&dictionary(&PATIENTS.replace("kg", "lb"))).unwrap_err(), r#"the unit "lb""#);
}
