//! Values from SciPy and scikit-learn, made by `fixtures/make.py`.

use serde::de::DeserializeOwned;

pub(crate) fn fixture<T: DeserializeOwned>(name: &str) -> T {
    let mut all: serde_json::Value = serde_json::from_str(include_str!("../fixtures/judges.json")).unwrap();
    serde_json::from_value(all[name].take()).unwrap()
}
