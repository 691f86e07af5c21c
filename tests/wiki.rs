//! The client against a real MediaWiki on loopback.

use dubito::clock::Immediate;
use dubito::pipeline::retrieve;
use dubito::wiki::{Article, Request, Response, Site, Transport, Wiki};
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use std::cell::RefCell;
use std::net::TcpListener;
use std::process::Command;
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wiki/wiki-up.sh");
const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/wiki");
const STONES: usize = 60;

#[derive(Default)]
struct Http {
    urls: RefCell<Vec<String>>,
}

impl Transport for Http {
    fn get(&self, request: Request) -> LocalBoxFuture<'static, Result<Response, String>> {
        let mut response = ureq::get(&request.url).config().proxy(None).build().call().unwrap();
        let body = response.body_mut().read_to_vec().unwrap();
        self.urls.borrow_mut().push(request.url);
        Box::pin(async move {
            Ok(Response { status: response.status().as_u16(), retry_after: None, body, is_cached: false })
        })
    }
}

/// The tests take turns, because they share the wiki's folder.
struct Server {
    wiki: Wiki,
    http: Rc<Http>,
    _turn: MutexGuard<'static, ()>,
}

impl Server {
    fn start() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let stone = |n| {
            format!(
                "{{\"title\": \"Stone {n}\", \"text\": \"This is stone number {n}.{}\"}}\n",
                " It is grey.".repeat(STONES - n)
            )
        };
        let pages = format!("{FOLDER}.jsonl");
        let curie = r#"{"title": "Marie Curie", "text": "Marie Curie was a physicist who was born in Warsaw."}"#;
        std::fs::write(
            &pages,
            format!("{curie}\n{}{}", include_str!("wiki/pages.jsonl"), (0..STONES).map(stone).collect::<String>()),
        )
        .unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let started = Command::new(SCRIPT).args([&pages, &port.to_string(), FOLDER]).output().unwrap();
        assert!(started.status.success(), "{}", String::from_utf8_lossy(&started.stderr));
        let site = Site::new(Some(String::from_utf8_lossy(&started.stdout).trim()), None, false).unwrap();
        let http = Rc::new(Http::default());
        Self { wiki: Wiki::new(site, http.clone(), Rc::new(Immediate)), http, _turn }
    }

    fn articles(&self, titles: &[impl ToString]) -> Vec<Option<Rc<Article>>> {
        block_on(self.wiki.articles(&titles.iter().map(ToString::to_string).collect::<Vec<_>>())).unwrap()
    }

    fn requests(&self) -> usize {
        self.http.urls.borrow().len()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        Command::new(SCRIPT).args(["--stop", FOLDER]).status().unwrap();
    }
}

fn title(article: &Rc<Article>) -> &str {
    &article.document.page.title
}

#[test]
fn titles_are_normalized_and_then_redirected() {
    let server = Server::start();
    let cases = [
        ("madame_Curie", Some("Marie Curie")),
        ("Bjo\u{308}rk", Some("Björk")),
        ("AT&T", Some("AT&T")),
        ("Nobody wrote this", None),
        ("Loop one", None),
        ("Java|Björk", None),
        ("Java#Island", None),
        ("Special:Random", None),
        ("wikipedia:Java", None),
        ("Bad %41 title", None),
        ("", None),
        ("Marie Curie", Some("Marie Curie")),
    ];
    let found = server.articles(&cases.map(|(asked, _)| asked));
    assert_eq!(
        found.iter().map(|article| article.as_ref().map(title)).collect::<Vec<_>>(),
        cases.map(|(_, expected)| expected)
    );
    assert_eq!(server.requests(), 1);
}

#[test]
fn a_lead_keeps_its_exponents_and_has_a_link_and_a_revision() {
    let document = Server::start().articles(&["Avogadro constant"]).remove(0).unwrap().document.clone();
    let expected = ["The Avogadro constant is about 6.022 × 10^23 for each mole.", "It was named in the 20th century."];
    assert_eq!(document.sentences[..], expected);
    assert!(document.page.url.as_ref().unwrap().ends_with("/wiki/Avogadro_constant"));
    assert!(document.page.revision.unwrap() > 1);
}

#[test]
fn the_rest_of_a_page_is_its_infobox_and_its_sections_and_a_stub_has_none() {
    let server = Server::start();
    let rest = |title: &str| block_on(server.wiki.rest(&server.articles(&[title]).remove(0).unwrap())).unwrap();
    let expected = [
        "Length: 310 m (1,020 ft).",
        "Opened: May 1932.",
        "Traffic, Daily: 900 cars.",
        "Builders: Ivo Maresh, Lena Okoro.",
        "A flood closed the tunnel in 1967.",
        "Its lining was renewed in granite.",
    ];
    for _ in 0..2 {
        let document = rest("Orla Tunnel");
        assert_eq!(document.sentences[..], expected);
        assert!(
            document.page.title == "Orla Tunnel" && document.page.url.is_some() && document.page.revision.is_some()
        );
        assert_eq!(server.requests(), 2);
    }
    assert_eq!((rest("Tove Aasen").sentences.len(), server.requests()), (0, 3));
}

#[test]
fn a_redirect_is_another_name_unless_it_leads_to_a_section() {
    let found = Server::start().articles(&["Madame Curie", "Marie Curie", "Orla flood"]);
    let aliases: Vec<_> = found.iter().map(|page| page.as_ref().unwrap().document.page.alias.as_deref()).collect();
    assert_eq!(aliases, [Some("Madame Curie"), None, None]);
}

#[test]
fn many_titles_are_batched_continued_and_then_cached() {
    let server = Server::start();
    let titles: Vec<String> = (0..STONES).map(|n| format!("Stone {n}")).collect();
    for _ in 0..2 {
        for (n, article) in server.articles(&titles).into_iter().enumerate() {
            assert_eq!(article.unwrap().document.sentences[0], format!("This is stone number {n}."));
        }
        // 50 titles in three parts of at most 20 leads, and 10 more.
        assert_eq!(server.requests(), 4);
    }
}

#[test]
fn search_hits_come_in_rank_order_from_one_request() {
    let server = Server::start();
    let hits = block_on(server.wiki.search("stone number")).unwrap();
    // The shortest page matches best, and was created last.
    assert_eq!(
        hits.iter().map(title).collect::<Vec<_>>(),
        (52..STONES).rev().map(|n| format!("Stone {n}")).collect::<Vec<_>>()
    );
    assert_eq!(server.requests(), 1);
}

#[test]
fn search_survives_false_words_syntax_and_length() {
    let server = Server::start();
    let best = |text: &str| block_on(server.wiki.search(text)).unwrap().first().map(|hit| title(hit).to_owned());
    assert_eq!(best("marie curie physicist lisbon").as_deref(), Some("Marie Curie"));
    assert_eq!(best("-Marie \"Curie\" NOT physicist~ intitle:*").as_deref(), Some("Marie Curie"));
    assert_eq!(best(&"curie ".repeat(200)).as_deref(), Some("Marie Curie"));
    assert_eq!(best("xylophone"), None);
    assert_eq!(best("?!"), None);
}

#[test]
fn a_disambiguation_page_is_followed_and_is_never_evidence() {
    let server = Server::start();
    assert!(server.articles(&["Java", "Aasen"]).into_iter().all(|page| page.unwrap().is_disambiguation));
    assert_eq!(block_on(server.wiki.links("Java")).unwrap(), ["Java (island)", "Java (programming language)"]);
    let index = block_on(retrieve(&server.wiki, "java has volcanoes and tigers", None)).unwrap().index;
    assert_eq!(
        index.documents().map(|found| &found.page.title).collect::<Vec<_>>(),
        ["Java (island)", "Java (programming language)"]
    );
}

#[test]
fn retrieval_finds_the_subject_and_no_stranger() {
    let server = Server::start();
    for (claim, topic, expected) in [
        ("Madame Curie was born in Lisbon.", None, &["Marie Curie"][..]),
        ("marie curie was born in warsaw", None, &["Marie Curie"]),
        ("R.E.M. broke up in 1990.", None, &["R.E.M."]),
        ("She was born in 1965.", Some("Björk"), &["Björk"]),
        ("Marie Lindqvist was a physicist who was born in Warsaw.", None, &[]),
    ] {
        assert_eq!(
            block_on(retrieve(&server.wiki, claim, topic))
                .unwrap()
                .index
                .documents()
                .map(|found| &found.page.title)
                .collect::<Vec<_>>(),
            expected,
            "{claim}"
        );
    }
}
