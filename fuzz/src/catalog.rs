//! The catalog's parser, and all that takes a parsed catalog.

use std::sync::LazyLock;

use serde_json::{Value, json};
use subs_runtime::schema::Catalog;

use crate::samples::{self, SAMPLES, Sample};

static OURS: LazyLock<Catalog> = LazyLock::new(samples::catalog);

pub fn run(input: &[u8]) {
    let catalog = match Catalog::from_json(input) {
        Ok(catalog) => catalog,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    let again = Catalog::from_json(catalog.to_json().as_bytes()).expect("its own JSON is valid");
    assert_eq!(again.to_json(), catalog.to_json());
    for (server, client) in [(&*OURS, &catalog), (&catalog, &*OURS), (&catalog, &again)] {
        if let Err(difference) = server.check_client(client) {
            assert!(!difference.to_string().is_empty());
        }
    }
    assert!(!catalog.to_typescript().is_empty());
}

/// The catalog of a server that has `sample` and no other event.
pub(crate) fn of_one(sample: &Sample) -> Vec<u8> {
    let mut catalog: Value = serde_json::from_str(&OURS.to_json()).expect("it is JSON");
    let events = catalog["events"].as_array_mut().expect("it lists events");
    events.retain(|event| event["name"] == sample.descriptor.name);
    assert_eq!(events.len(), 1);
    catalog["commands"] = json!([]);
    catalog.to_string().into_bytes()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let with_commands =
        Catalog::of::<crate::client_messages::Events, crate::client_messages::Commands>();
    SAMPLES.iter().map(of_one).chain([with_commands.to_json().into_bytes()]).collect()
}
