//! A client carries a long table through the faults that pass.

use std::{sync::atomic::Ordering::SeqCst, thread, time::Duration};

use confero_fusion::Swap;
use confero_wire::{QueryOptions, WireError};

use super::{
    mock::{Mock, counting, tallied},
    relay::Relay,
    rig::{Rig, ask_meanwhile, shared, wait_until},
};

#[test]
fn a_502_and_a_cut_connection_cost_only_the_part_that_they_hit() {
    let (rig, relay) = Relay::before_hub("http");
    let rig = rig.serving("--max-rows 10");
    let (model, calls) = tallied(1.0);
    let _site = rig.site("north", model);
    let client = rig.client();
    // The response to the first part is cut off, and the next two connections meet a bad gateway.
    *relay.conduct.swallow.lock().unwrap() = Some("is_familiar_withheld");
    relay.conduct.bad_gateways.store(2, SeqCst);
    let predictions = client.predict(&counting(30), &QueryOptions::default()).unwrap();
    assert_eq!(predictions.forecast.mean, (1..=30).map(f64::from).collect::<Vec<_>>());
    assert_eq!((calls.get(), relay.conduct.bad_gateways.load(SeqCst)), (3 + 1, 0));
}

#[test]
fn after_a_restart_of_the_hub_all_sites_answer_and_not_just_the_first_to_return() {
    let (rig, (model, gate)) = (Rig::plain("--deadline 60"), Mock::new(1.0).gated());
    let _sites = [rig.site("north", model), rig.site("south", Mock::new(3.0))];
    let asking = ask_meanwhile(rig.client());
    gate.wait_for_query();
    let rig = rig.serving("");
    rig.hub().wait_for_log("\"south\"");
    drop(gate);
    assert_eq!(asking.join().unwrap(), [2.0]);
}

#[test]
fn a_swap_within_a_table_or_between_two_is_marked_with_its_row() {
    let rig = Rig::plain("--max-rows 10 --deadline 60");
    let (old, gate) = Mock::new(1.0).gated();
    let site = rig.site("north", old);
    let client = rig.client();
    let ask = |rows| client.predict(&counting(rows), &QueryOptions::default()).unwrap();
    let predictions = thread::scope(|scope| {
        let asking = scope.spawn(|| ask(30));
        gate.wait_for_query();
        site.control.swap(shared(Mock::new(2.0)));
        drop(gate);
        asking.join().unwrap()
    });
    assert_eq!(predictions.forecast.mean[9..11], [9.0 + 1.0, 10.0 + 2.0]);
    assert_eq!(predictions.findings.swaps, [Swap { site: "north".into(), row: 10 }]);
    assert_eq!(ask(1).findings.swaps, []);

    site.control.swap(shared(Mock::new(3.0)));
    wait_until("the next model answers", || rig.ask(&counting(1)).forecast.mean == [3.0]);
    assert_eq!(ask(1).findings.swaps, [Swap { site: "north".into(), row: 0 }]);
}

#[test]
fn a_hub_that_stays_away_ends_in_the_error_that_was_met() {
    let mut rig = Rig::plain("");
    let _site = rig.site("north", Mock::new(1.0));
    let client = rig.client().retrying_for(Duration::ZERO);
    rig.hub = None;
    let error = client.predict(&counting(1), &QueryOptions::default()).unwrap_err();
    assert!(matches!(error, WireError::Connection { .. }), "{error}");
}
