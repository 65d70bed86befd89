"""The data dictionary from Python, and what confero writes as the `frictionless` package judges it."""

import json
import pickle
import subprocess
import sys
import tomllib

import frictionless
import numpy as np
import pandas as pd
import pytest

import confero

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DICTIONARY = {
    "fields": [
        {"name": "sex", "type": "string", "categories": ["female", "male"]},
        {"name": "weight", "type": "number", "unit": "kg", "constraints": {"minimum": 30, "maximum": 200}},
        {"name": "died", "type": "boolean", "role": "target"},
    ]
}
MAPPING = {
    "sex": {"from": "gender", "codes": {"F": "female", "M": "male"}},
    "weight": {"from": "wt_lb", "factor": 0.45359237},
    "died": {"from": "death", "codes": {1: "no", 2: "yes"}},
}
REDCAP = """field_name,field_type,field_label,select_choices_or_calculations,text_validation_type_or_show_slider_number,text_validation_min
record_id,text,Record,,,
seen,text,Seen,,datetime_ymd,2020-01-01 08:00
grade,radio,Grade,"1, Mild | 2, Severe",,
history,checkbox,History,"1, Stroke | -9, Unknown",,
dose,text,Dose,,number_comma_decimal,0.5
"""  # noqa: E501


def patients(seed=0, rows=80):
    rng = np.random.default_rng(seed)
    weight = rng.normal(75, 10, rows).round(1)
    died = rng.random(rows) < 1 / (1 + np.exp((75 - weight) / 8))
    return pd.DataFrame({"sex": rng.choice(["female", "male"], rows), "weight": weight, "died": died.astype(int)})


def exported(clean):
    columns = {"gender": clean["sex"].str[0].str.upper(), "wt_lb": clean["weight"] / 0.45359237}
    return pd.DataFrame({"id": range(len(clean)), **columns, "death": clean["died"] + 1})


def fitted(table, target, **parameters):
    site = confero.SiteClassifier(dictionary=DICTIONARY, width=8, epochs=3, **parameters)
    return site.fit(table.drop(columns=target), table[target])


def test_a_mapped_export_gives_the_model_of_the_clean_table():
    clean, export = patients(), exported(patients())
    mapped = pickle.loads(pickle.dumps(fitted(export, "death", mapping=MAPPING)))
    assert list(mapped.classes_) == [0, 1]
    np.testing.assert_array_equal(mapped.predict_proba(export), fitted(clean, "died").predict_proba(clean))
    validated = confero.validate(mapped, export, truth="death")
    assert validated.text == confero.validate(mapped, export, truth="died").text
    assert "30 to 200" in validated.report
    assert confero.privacy(mapped, export).passed


def test_a_bad_cell_stops_training_and_costs_a_query_its_row():
    spoiled = patients().astype({"weight": object})
    spoiled.loc[2, "weight"] = "F"
    with pytest.raises(ValueError, match=r'"F" in data row 3.*bad_as_missing=True'):
        fitted(spoiled, "died")
    site = fitted(spoiled, "died", bad_as_missing=True)
    with pytest.warns(UserWarning, match="no prediction for 1 of 4 rows"):
        explained = site.explain(spoiled.head(4))
    assert list(explained["probability:1"].isna()) == [False, False, True, False]
    assert '"F" is no number' in explained["error"][2]


def test_a_member_learns_from_sites_with_other_exports():
    teachers = [fitted(exported(patients(1)), "death", mapping=MAPPING, name="north")]
    member = confero.LearnedClassifier(teachers, dictionary=DICTIONARY, mapping=MAPPING, width=8, epochs=3, budget=100)
    export = exported(patients(2))
    member.fit(export.drop(columns="death"), export["death"])
    assert member.predict_proba(export).shape == (len(export), 2)


def test_several_sites_are_asked_in_the_dictionarys_terms_unless_a_mapping_is_given():
    sites = [fitted(exported(patients(1)), "death", mapping=MAPPING), fitted(patients(2), "died")]
    plain = confero.FederatedClassifier.from_models(sites).predict_proba(patients())
    mapped = pickle.loads(pickle.dumps(confero.FederatedClassifier.from_models(sites, mapping=MAPPING)))
    np.testing.assert_array_equal(mapped.predict_proba(exported(patients())), plain)


def test_the_check_proposes_what_it_can_tell():
    check = confero.check_dictionary(exported(patients()), DICTIONARY)
    assert (check.passes, check.unread) == (False, ["id"])
    assert tomllib.loads(check.mapping) == MAPPING | {"died": {"from": "death", "codes": {"1": "?", "2": "?"}}}
    assert confero.check_dictionary(exported(patients()), DICTIONARY, MAPPING).passes


def test_frictionless_takes_a_draft_and_the_table_that_it_came_from(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = patients().assign(smoker=np.arange(80) % 2, seen=pd.date_range("2024-01-01", periods=80).astype(str))
    table.to_csv("table.csv", index=False)
    draft = confero.draft_dictionary(table, "died", time="seen")
    assert frictionless.Schema.validate_descriptor(draft).valid
    report = frictionless.validate("table.csv", schema=frictionless.Schema.from_descriptor(draft))
    assert report.valid, report.flatten(["message"])


def test_frictionless_takes_every_property_that_is_written(tmp_path):
    rare = [
        {"name": "dose", "type": "number", "missingValues": ["-9"], "constraints": {"exclusiveMinimum": 0}},
        {"name": "seen", "type": "date", "format": "%d/%m/%Y", "constraints": {"minimum": "31/01/2020"}},
    ]
    for text in [REDCAP, json.dumps({"title": "Heart", "fields": DICTIONARY["fields"] + rare})]:
        (tmp_path / "given").write_text(text)
        command = [sys.executable, "-m", "confero", "dictionary", "convert", "given", "--out", "written.json"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=60)
        report = frictionless.Schema.validate_descriptor(json.loads((tmp_path / "written.json").read_text()))
        assert report.valid, report.flatten(["message"])
