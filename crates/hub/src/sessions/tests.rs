//! What no site of ours would do, so that no test through a real one can show it.

use confero_answers::Abstention;
use confero_table::Table;
use confero_wire::{Batch, Job};

use super::*;

const SITE: i64 = 1;

pub const PROFILE: &str = r#"{"name": "n", "hash": "current", "columns": [{"name": "a", "kind": "number"}], "target": "y",
    "protection": "exact", "scales": [], "rows": 50,
    "summary": {"regression": {"mean": 2, "sd": 3, "bounds": {}}}, "mean_uncertainty": 4,
    "errors": {"mean_squared": 5, "residuals": {"count": 3, "offset": 1, "scores": [1, 2, 3]}}}"#;

/// A hub's sessions with one site in them, and that site's call for jobs.
fn one_site() -> (Sessions, Poll) {
    let sessions = Sessions::default();
    let session = sessions.open(SITE, serde_json::from_str(PROFILE).unwrap());
    (sessions, Poll::new(session, Intent::Wait))
}

fn posted(id: u64) -> PostedJob {
    let job = Job { id, client: "analyst".into(), uncompared: Vec::new(), rows: Table::with_rows(1) };
    let now = Instant::now();
    PostedJob { id, bytes: job.encode().into(), rows: 1, since: now, deadline: now + Duration::from_secs(60) }
}

async fn jobs(open_poll: OpenPoll<'_>) -> usize {
    Batch::decode(&open_poll.finish().await.unwrap()).unwrap().0.len()
}

#[test]
fn a_reply_from_a_stale_model_or_with_foreign_text_is_malformed() {
    let (sessions, poll) = one_site();
    let open_poll = sessions.connect(SITE, poll).unwrap();
    for (model, missing, is_sound) in [("current", "a", true), ("stale", "a", false), ("current", "buy now", false)] {
        let mut asker = sessions.post(SITE, &posted(7));
        let reply = Reply::encode(7, model, Err(Abstention::MissingColumns(vec![missing.into()])));
        open_poll.deliver(Reply::decode(&reply).unwrap()).unwrap();
        assert_eq!(matches!(asker.try_recv().unwrap(), Outcome::Replied { .. }), is_sound);
    }
}

#[tokio::test]
async fn a_job_that_is_never_answered_is_given_up() {
    let (sessions, poll) = one_site();
    let ignored = sessions.post(SITE, &posted(1));
    for _ in 0..3 {
        assert_eq!(jobs(sessions.connect(SITE, poll).unwrap()).await, 1);
    }
    let _next = sessions.post(SITE, &posted(2));
    assert_eq!(jobs(sessions.connect(SITE, poll).unwrap()).await, 1);
    assert!(ignored.await.is_err());
}

#[tokio::test]
async fn only_the_newest_of_a_few_open_polls_takes_jobs() {
    let (sessions, poll) = one_site();
    let [oldest, _, _, newest] = [(); MOST_CALLS].map(|()| sessions.connect(SITE, poll).unwrap());
    let _asker = sessions.post(SITE, &posted(1));
    assert_eq!((jobs(oldest).await, jobs(newest).await), (0, 1));

    let _open = [(); MOST_CALLS].map(|()| sessions.connect(SITE, poll).unwrap());
    assert_eq!(sessions.connect(SITE, poll).err().unwrap().code, Code::Busy);
}

#[tokio::test]
async fn a_silent_site_is_kept_longer_while_someone_waits_for_its_work() {
    for (is_awaited, silent_seconds, is_kept) in [(true, 20, true), (true, 31, false), (false, 6, false)] {
        let (sessions, poll) = one_site();
        let asker = sessions.post(SITE, &posted(1));
        assert_eq!(jobs(sessions.connect(SITE, poll).unwrap()).await, 1);
        let _asker = is_awaited.then_some(asker);
        sessions.sweep(Instant::now() + Duration::from_secs(silent_seconds), |_, _| true);
        assert_eq!(sessions.online().contains_key(&SITE), is_kept);
    }
}

#[test]
fn pieces_may_come_twice_but_none_may_be_missing() {
    let (sessions, Poll { session, .. }) = one_site();
    let send =
        |intent, offset, body: &str| sessions.connect(SITE, Poll { session, intent, offset })?.assemble(body.into());
    for (offset, piece) in [(0, "ab"), (2, "cd"), (2, "cd")] {
        assert_eq!(send(Intent::Piece, offset, piece), Ok(Vec::new()));
    }
    assert_eq!(send(Intent::Wait, 4, "e"), Ok("abcde".into()));
    assert_eq!(send(Intent::Wait, 4, "e").unwrap_err().code, Code::BadRequest);
}
