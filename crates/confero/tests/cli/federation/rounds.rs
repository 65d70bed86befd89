//! Asking for each site's own answers, which is how a member learns from the others.

use confero_answers::FarOut;
use confero_answers::SiteSummary;
use confero_fusion::Absence;

use super::{
    mock::{Mock, counting, tallied},
    rig::Rig,
};

#[test]
fn each_site_tells_what_its_policy_allows_and_a_skipped_one_is_not_asked() {
    let rig = Rig::plain("");
    let (own, own_calls) = tallied(5.0);
    let _sites = [rig.site("open", Mock::new(1.0)), rig.site("own", own), rig.site("shy", Mock::new(3.0))];
    rig.folder.write("shy/policy.toml", "version = 1\ntell_log_density = false");
    let client = rig.client();
    let open = SiteSummary { name: "open".into(), ..SiteSummary::of(&Mock::new(1.0).profile) };
    let sites = client.sites().unwrap();
    assert_eq!((sites.len(), &sites[0]), (3, &open));

    let round = client.ask_sites(&counting(2), &["own".into()], None).unwrap();
    let [told, withheld] = &round.answers[..] else { panic!("{round:?}") };
    assert_eq!((&told.site, &told.mean[..]), (&open, &[1.0, 2.0][..]));
    assert_eq!((&told.uncertainty, &told.log_density), (&Some(vec![1.0; 2]), &Some(vec![-1.0; 2])));
    assert_eq!((&withheld.mean[..], &withheld.log_density), (&[3.0, 4.0][..], &None));
    assert_eq!((round.absent.len(), own_calls.get()), (0, 0));
}

#[test]
fn unknown_levels_keep_their_rows_across_parts() {
    let rig = Rig::plain("--max-rows 10");
    let cells = |rows: &[u32]| Some(vec![FarOut { column: "a".into(), rows: rows.into() }]);
    let _site = rig.site("north", Mock::new(1.0).with(move |_, answers| answers.unseen = cells(&[1])));
    assert_eq!(rig.client().ask_sites(&counting(25), &[], None).unwrap().answers[0].unseen, cells(&[1, 11, 21]));
}

#[test]
fn a_site_that_drops_out_is_named_and_costs_the_others_nothing() {
    let rig = Rig::plain("--max-rows 10");
    let (steady, steady_calls) = tallied(1.0);
    let _sites = [rig.site("poor", Mock::new(3.0)), rig.site("steady", steady)];
    rig.folder.write("poor/policy.toml", "version = 1\nbudget.total = 20");
    let round = rig.client().ask_sites(&counting(35), &[], None).unwrap();
    assert_eq!(round.absent, [Absence { site: "poor".into(), reason: "its query budget is spent".into() }]);
    assert_eq!(round.answers.len(), 1);
    assert_eq!(round.answers[0].mean, (1..=35).map(f64::from).collect::<Vec<_>>());
    assert_eq!(steady_calls.get(), 4);
}
