//! The client against faults that a real wiki will not show on request. Nothing is sent, and time is simulated.

use dubito::clock::Clock;
use dubito::error::{ErrorKind, Result};
use dubito::wiki::{Request, Response, Site, Transport, Wiki};
use futures::future::{LocalBoxFuture, join, join_all, pending, poll_fn, select};
use serde_json::json;
use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

/// Seconds that every answer takes.
const LATENCY: f64 = 0.125;
const LOOPBACK: &str = "http://127.0.0.1/w/api.php";

#[derive(Clone)]
enum Act {
    Answer(u16, Option<f64>, String),
    /// From the host's own cache.
    Recall(String),
    Refuse,
    Hang,
}

fn ok(body: impl ToString) -> Act {
    Act::Answer(200, None, body.to_string())
}

fn page(extract: &str) -> Act {
    ok(
        json!({ "batchcomplete": true, "query": { "pages": [{ "ns": 0, "title": "Ada", "extract": extract, "canonicalurl": "javascript:alert(1)" }] } }),
    )
}

fn too_many(retry_after: Option<f64>) -> Act {
    Act::Answer(429, retry_after, "Too many requests".into())
}

#[derive(Default)]
struct State {
    now: Cell<f64>,
    alarms: RefCell<Vec<(f64, Waker)>>,
    /// The last act repeats.
    script: Vec<Act>,
    sent: RefCell<Vec<(f64, Request)>>,
    /// Each request under way holds a clone.
    open: Rc<()>,
    most_open: Cell<usize>,
}

#[derive(Clone)]
struct World(Rc<State>);

impl Clock for World {
    fn now(&self) -> f64 {
        self.0.now.get()
    }

    fn sleep(&self, seconds: f64) -> LocalBoxFuture<'static, ()> {
        let (state, until) = (self.0.clone(), self.now() + seconds);
        Box::pin(poll_fn(move |context| {
            if state.now.get() >= until {
                return Poll::Ready(());
            }
            state.alarms.borrow_mut().push((until, context.waker().clone()));
            Poll::Pending
        }))
    }

    fn pause(&self) -> LocalBoxFuture<'static, ()> {
        self.sleep(0.0)
    }
}

impl Transport for World {
    fn get(&self, request: Request) -> LocalBoxFuture<'static, std::result::Result<Response, String>> {
        let act = self.0.script[self.times().len().min(self.0.script.len() - 1)].clone();
        self.0.sent.borrow_mut().push((self.now(), request));
        let (open, latency) = (self.0.open.clone(), self.sleep(LATENCY));
        self.0.most_open.set(self.0.most_open.get().max(self.open()));
        Box::pin(async move {
            let _open = open;
            latency.await;
            match act {
                Act::Answer(status, retry_after, body) => {
                    Ok(Response { status, retry_after, body: body.into(), is_cached: false })
                }
                Act::Recall(body) => {
                    Ok(Response { status: 200, retry_after: None, body: body.into(), is_cached: true })
                }
                Act::Refuse => Err("connection refused".into()),
                Act::Hang => pending().await,
            }
        })
    }
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl World {
    fn new(script: &[Act]) -> (Self, Wiki) {
        Self::at(Site::new(Some(LOOPBACK), None, false).unwrap(), script)
    }

    fn at(site: Site, script: &[Act]) -> (Self, Wiki) {
        let world = Self(Rc::new(State { script: script.to_vec(), ..State::default() }));
        (world.clone(), Wiki::new(site, Rc::new(world.clone()), Rc::new(world)))
    }

    /// Whenever everything waits, time jumps to the next alarm.
    fn run<T>(&self, future: impl Future<Output = T>) -> T {
        let (mut future, woken) = (pin!(future), Arc::new(Woken(AtomicBool::new(false))));
        loop {
            if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(&woken.clone().into())) {
                return value;
            }
            while !woken.0.swap(false, Ordering::Relaxed) {
                let mut alarms = self.0.alarms.borrow_mut();
                self.0.now.set(alarms.iter().map(|(time, _)| *time).reduce(f64::min).expect("it would hang"));
                alarms.extract_if(.., |(time, _)| *time <= self.now()).for_each(|(_, waker)| waker.wake());
            }
        }
    }

    fn times(&self) -> Vec<f64> {
        self.0.sent.borrow().iter().map(|(time, _)| *time).collect()
    }

    fn open(&self) -> usize {
        Rc::strong_count(&self.0.open) - 1
    }
}

/// The lead of "Ada", asked for by `title`.
async fn lead(wiki: &Wiki, title: impl ToString) -> Result<Option<String>> {
    Ok(wiki.articles(&[title.to_string()]).await?.remove(0).map(|article| article.document.sentences.join("|")))
}

#[test]
fn a_huge_page_gives_its_infobox_alone_and_a_page_without_text_is_an_error() {
    let rest = |script: &[Act]| {
        let (world, wiki) = World::new(&[&[page("Ada sang.")], script].concat());
        let rest = world.run(async { wiki.rest(&wiki.articles(&["Ada".into()]).await?.remove(0).unwrap()).await });
        (rest.map(|rest| rest.sentences.join("|")), world.0.sent.borrow().last().unwrap().1.url.clone())
    };
    let infobox =
        ok(json!({ "parse": { "text": "<table class='infobox'><tr><th>Born</th><td>1902</td></tr></table>" } }));
    let (rows, url) = rest(&[ok(" ".repeat(5 << 20)), infobox]);
    assert_eq!((rows.unwrap().as_str(), url.ends_with("&section=0")), ("Born: 1902.", true));
    for reply in [json!({ "parse": {} }), json!({ "batchcomplete": true })] {
        assert_eq!(rest(&[ok(reply)]).0.unwrap_err().kind(), ErrorKind::WikiError);
    }
}

#[test]
fn any_markup_is_read_without_panic() {
    let parts = [
        "<table class='infobox'>",
        "<table>",
        "</table>",
        "<tr>",
        "</tr>",
        "<th>",
        "</th>",
        "<td>",
        "</td>",
        "<h2>",
        "</h2>",
        "</h3>",
        "<sup>",
        "</sup>",
        "<style>",
        "<p style='display:none'>",
        "</p>",
        "•",
        "é",
        "2",
        " ",
        "&amp;",
        "<",
        "<br>",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let html: String = (0..random.usize(..60)).map(|_| parts[random.usize(..parts.len())]).collect();
        let (world, wiki) = World::new(&[page(&html), ok(json!({ "parse": { "text": html } }))]);
        let rest = world.run(async { wiki.rest(&wiki.articles(&["Ada".into()]).await?.remove(0).unwrap()).await });
        assert!(rest.unwrap().sentences.iter().all(|text| !text.is_empty() && !text.contains('\n')), "{html}");
    }
}

#[test]
fn no_failure_is_taken_for_a_missing_page() {
    let error = |code: &str| ok(json!({ "error": { "code": code, "info": "Why." } }));
    for (act, kind, attempts) in [
        (Act::Refuse, ErrorKind::WikiUnreachable, 3),
        (Act::Hang, ErrorKind::WikiTimeout, 1),
        (too_many(None), ErrorKind::WikiRateLimited, 3),
        (error("ratelimited"), ErrorKind::WikiRateLimited, 3),
        (Act::Answer(503, None, String::new()), ErrorKind::WikiError, 3),
        (Act::Answer(403, None, String::new()), ErrorKind::WikiError, 1),
        (error("readapidenied"), ErrorKind::WikiError, 1),
        (error("cirrussearch-too-busy-error"), ErrorKind::WikiError, 3),
        (error("cirrussearch-backend-error"), ErrorKind::WikiError, 3),
        (ok("<html>Sign in to the Wi-Fi</html>"), ErrorKind::WikiError, 1),
        (ok(r#"{"batchcomplete":true,"query":{"pag"#), ErrorKind::WikiError, 1),
        (ok("{}"), ErrorKind::WikiError, 1),
        (page(&"x".repeat(5 << 20)), ErrorKind::WikiError, 1),
        (ok(json!({ "continue": { "excontinue": 1 } })), ErrorKind::WikiError, 6),
        (
            ok(json!({ "batchcomplete": true, "query": { "pages": [{ "ns": 0, "title": "Ada" }] } })),
            ErrorKind::WikiError,
            1,
        ),
    ] {
        let (world, wiki) = World::new(&[act]);
        let error = world.run(lead(&wiki, "Ada")).unwrap_err();
        assert_eq!((error.kind(), world.times().len(), world.open()), (kind, attempts, 0), "{error}");
    }
}

#[test]
fn a_failure_is_not_remembered() {
    let (world, wiki) = World::new(&[ok("oops"), page("Fine.")]);
    assert!(world.run(lead(&wiki, "Ada")).is_err());
    assert_eq!(world.run(lead(&wiki, "Ada")).unwrap().unwrap(), "Fine.");
}

#[test]
fn a_429_holds_back_every_request_for_as_long_as_it_says() {
    for (retry_after, wait) in [(Some(2.0), 2.0), (None, 5.0)] {
        let (world, wiki) = World::new(&[too_many(retry_after), page("Fine.")]);
        let later = async {
            world.sleep(1.0).await;
            lead(&wiki, "Bea").await
        };
        assert_eq!(world.run(join(lead(&wiki, "Ada"), later)), (Ok(Some("Fine.".into())), Ok(None)));
        assert_eq!(world.times(), [0.0, LATENCY + wait, LATENCY + wait]);
    }
}

#[test]
fn a_long_ban_fails_at_once_and_is_respected() {
    let (world, wiki) = World::new(&[too_many(Some(120.0)), page("Fine.")]);
    for _ in 0..2 {
        assert_eq!(world.run(lead(&wiki, "Ada")).unwrap_err().retry_after(), Some(120.0));
    }
    assert_eq!((world.now(), world.times().len()), (LATENCY, 1));
    world.run(world.sleep(120.0));
    assert!(world.run(lead(&wiki, "Ada")).is_ok());
}

#[test]
fn wikimedia_gets_three_requests_at_once_and_no_more_a_minute_than_it_allows() {
    let agent =
        |name: &str, contact: &str| vec![(name.to_owned(), format!("Dubito/{}{contact}", env!("CARGO_PKG_VERSION")))];
    for (api, contact, in_browser, allowed, headers) in [
        (None, None, true, 200, vec![]),
        (None, Some("a@example.org"), true, 200, agent("Api-User-Agent", " (a@example.org)")),
        (None, Some("a@example.org"), false, 200, agent("User-Agent", " (a@example.org)")),
        (None, None, false, 10, agent("User-Agent", "")),
        (Some(LOOPBACK), None, false, 250, agent("User-Agent", "")),
    ] {
        let (world, wiki) = World::at(Site::new(api, contact, in_browser).unwrap(), &[page("Fine.")]);
        assert!(world.run(join_all((0..250).map(|n| lead(&wiki, n)))).iter().all(Result::is_ok));
        let times = world.times();
        let in_a_minute = |start: &f64| times.iter().filter(|&time| (*start..start + 60.0).contains(time)).count();
        assert_eq!((times.iter().map(in_a_minute).max(), world.0.most_open.get()), (Some(allowed), 3));
        let request = &world.0.sent.borrow()[0].1;
        assert!(
            request.url.starts_with(api.unwrap_or("https://en.wikipedia.org/w/api.php?"))
                && request.url.contains("origin=*")
        );
        assert_eq!(request.headers, headers);
    }
}

#[test]
fn a_request_is_shared_and_lasts_while_anybody_waits() {
    let (world, wiki) = World::new(&[page("Fine.")]);
    let impatient = async || drop(select(pin!(lead(&wiki, "Ada")), world.sleep(LATENCY / 2.0)).await);
    world.run(impatient());
    assert_eq!((world.times().len(), world.open()), (1, 0));
    let ((), patient) = world.run(join(impatient(), lead(&wiki, "Ada")));
    assert_eq!((patient, world.times().len()), (Ok(Some("Fine.".into())), 2));
}

#[test]
fn the_cache_forgets_what_is_old_or_least_used() {
    let (world, wiki) = World::new(&[page(&"Some words. ".repeat(2000))]);
    let is_asked = |words: &str| {
        let before = world.times().len();
        world.run(wiki.search(words)).unwrap();
        world.times().len() > before
    };
    assert!(is_asked("rare") && is_asked("common"));
    for n in 0..50 {
        assert!(is_asked(&n.to_string()) && !is_asked("common"));
    }
    assert!(is_asked("rare"));
    world.run(world.sleep(3600.0));
    assert!(is_asked("common"));
}

#[test]
fn only_an_extracts_prose_is_read_and_only_a_web_link_is_kept() {
    let html = r#"<p class="mw-empty-elt"></p><style>p{}</style><div class="hatnote">See Ava.</div><p><b>Ada</b> (<span></span>; born 1815)<sup class="reference">[1]</sup>
        wrote &lt;notes&gt; &amp; more.</p><table><tr><td><table></table>Cell</td></tr></table><ul><li>One</li><li>two</li></ul><!-- No. -->"#;
    let (world, wiki) = World::new(&[page(html)]);
    assert_eq!(world.run(lead(&wiki, "Ada")).unwrap().unwrap(), "Ada (born 1815) wrote <notes> & more.|One|two");
    assert_eq!(world.run(wiki.search("ada")).unwrap()[0].document.page.url, None);
}

#[test]
fn a_bad_address_or_contact_is_refused() {
    for (api, contact) in [
        ("ftp://127.0.0.1/api.php", None),
        ("http://user:secret@127.0.0.1/api.php", None),
        ("http://127.0.0.1/api.php?action=edit", None),
        (LOOPBACK, Some("a@example.org\r\nCookie: x")),
        (LOOPBACK, Some("just a name")),
    ] {
        assert_eq!(Site::new(Some(api), contact, false).err().unwrap().kind(), ErrorKind::InvalidOption);
    }
}

#[test]
fn forks_share_answers_and_the_allowance_and_do_not_wait_out_a_spent_one() {
    let (world, wiki) = World::at(Site::new(None, None, false).unwrap(), &[page("Fine.")]);
    let through_a_fork = |n| world.run(lead(&wiki.fork(), n));
    assert!((0..10).chain(0..10).all(|n| through_a_fork(n).is_ok()));
    let error = through_a_fork(10).unwrap_err();
    assert_eq!((error.kind(), error.retry_after(), world.times().len()), (ErrorKind::WikiRateLimited, Some(59.0), 10));
}

#[test]
fn replies_from_the_hosts_cache_spend_no_allowance() {
    let Act::Answer(.., body) = page("Fine.") else { unreachable!() };
    let (world, wiki) = World::at(Site::new(None, None, false).unwrap(), &[Act::Recall(body)]);
    assert!((0..30).all(|n| world.run(lead(&wiki.fork(), n)).is_ok()));
}
