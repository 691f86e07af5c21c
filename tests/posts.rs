//! Posts and the sets that are made from them. No model is involved.

use dubito::error::{ErrorKind, Result};
use dubito::posts::{File, PairsQuery, Post, Stance, pairs};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const POSTS: &str = "text,claim
\"@desk: Ten dead in #Aldin, says the mayor http://x.example/1\",ten dead
Ten people died <today> & more are hurt,ten dead
Toll stands at ten,ten dead
It is not true that ten died,ten dead
Ten dead?,ten dead
Zehn Menschen sind bei dem Unglück in der Stadt gestorben,ten dead
Twelve dead in the harbour,twelve dead
The ferry left at noon,left at noon
It sailed at twelve o'clock,left at noon
";
const CONFLICTS: &str = "a,b\nTen dead,twelve dead\n";

fn make(posts: &str, conflicts: &str, xml: bool) -> Result<String> {
    let file = |name: &str, text: &str| File { name: name.into(), text: text.into() };
    pairs(&PairsQuery { posts: file("posts.csv", posts), conflicts: file("conflicts.csv", conflicts), xml, seed: 1 })
}

#[test]
fn a_post_is_read_for_its_words_and_its_stance() {
    for (post, statement, stance) in [
        (
            "RT @desk: BREAKING: 14 dead off #PortAldin 😢 http://x.example/a via @wire",
            "14 dead off Port Aldin",
            Stance::Asserts,
        ),
        ("#BREAKING - Fire &amp; smoke in Aldin", "Fire & smoke in Aldin", Stance::Asserts),
        ("Man held with a false passport in Aldin", "Man held with a false passport in Aldin", Stance::Asserts),
        ("Reports that 14 people died in Aldin are false.", "14 people died in Aldin", Stance::Denies),
        ("Police deny that the captain was drunk", "captain was drunk", Stance::Denies),
        ("Not true that the ferry sank", "ferry sank", Stance::Denies),
        ("Are 14 really dead in Aldin?", "Are 14 really dead in Aldin?", Stance::Doubts),
        ("It is unclear if 14 died", "It is unclear if 14 died", Stance::Doubts),
    ] {
        assert_eq!(Post::new(post), Post { statement: statement.into(), stance });
    }
}

#[test]
fn a_set_is_balanced_and_follows_the_papers_rules() {
    let rows: Vec<BTreeMap<String, String>> =
        make(POSTS, CONFLICTS, false).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for label in ["entailment", "contradiction", "unknown"] {
        assert_eq!(rows.iter().filter(|row| row["label"] == label).count(), 3);
    }
    let texts: BTreeSet<&str> = rows.iter().flat_map(|row| [&*row["text"], &*row["hypothesis"]]).collect();
    assert!(texts.contains("Ten dead in Aldin, says the mayor URL"), "{texts:?}");
    assert!(!texts.iter().any(|text| text.contains("not true") || text.contains('?') || text.contains("Zehn")));
    for row in &rows {
        assert!(row["text"].len() >= row["hypothesis"].len());
        let has = |word: &str| [&row["text"], &row["hypothesis"]].iter().any(|text| text.contains(word));
        assert_eq!(row["label"] == "contradiction", has("Twelve") && (has("Ten") || has("ten")));
    }
    let xml = make(POSTS, CONFLICTS, true).unwrap();
    assert_eq!(xml.matches("<pair id=").count(), 9);
    assert!(xml.contains("&lt;today&gt; &amp; more") && xml.contains("entailment=\"CONTRADICTION\""), "{xml}");
}

#[test]
fn no_pair_is_drawn_twice_or_across_events() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..50 {
        let mut posts = String::from("event,claim,text\n");
        for (event, claim) in (0..2).flat_map(|event| (0..4).map(move |claim| (event, claim))) {
            (0..random.usize(2..7))
                .for_each(|n| posts += &format!("e{event},c{claim},e{event} c{claim} is post {n}\n"));
        }
        let made = make(&posts, "a,b\nc0,c1\nc3,c2", false).unwrap();
        assert_eq!(made.lines().collect::<BTreeSet<_>>().len(), made.lines().count());
        for row in made.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let (text, hypothesis) = (row["text"].as_str().unwrap(), row["hypothesis"].as_str().unwrap());
            assert!(text != hypothesis && text[..2] == hypothesis[..2]);
            assert_eq!(row["label"] == "entailment", text[..5] == hypothesis[..5]);
        }
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_set() {
    let clean = make(POSTS, CONFLICTS, false).unwrap();
    let windows =
        format!("\u{feff}\r\n{}\r\n", POSTS.replacen("text,claim", "Text, CLAIM", 1).replace('\n', "\r\n\r\n"));
    assert_eq!(make(&windows, "A;B\nten dead; Twelve dead\n;\n", false).unwrap(), clean);
    assert_eq!(make(POSTS, "a\tb\ntwelve dead\tten dead", false).unwrap(), clean);
    assert_eq!(make(POSTS, "\n{\"a\": \"ten dead\", \"B\": \"twelve dead\"}\n", false).unwrap(), clean);
}

#[test]
fn a_bad_file_is_refused_with_the_cause_and_the_line() {
    for (posts, conflicts, message) in [
        ("", CONFLICTS, "posts.csv has no rows."),
        (
            "tweet,claim\nx,y",
            CONFLICTS,
            "posts.csv, line 2: there is no column \"text\". The columns are \"claim\", \"tweet\".",
        ),
        (
            "text,claim\n\"two\nlines\",y\n\nx,y,z",
            CONFLICTS,
            "posts.csv, line 5: it has 3 cells, and the header has 2.",
        ),
        ("text,claim\r\nx,y\r\n ,y", CONFLICTS, "posts.csv, line 3: \"text\" is empty."),
        (
            "{\"text\":\"x\",\"claim\":1}\n\n{\"text\"",
            CONFLICTS,
            "posts.csv, line 3: it is not a JSON object (column 7).",
        ),
        (
            POSTS,
            "a,b\nten dead,nine dead",
            "conflicts.csv, line 2: no event in posts.csv has posts with both these claims.",
        ),
    ] {
        let error = make(posts, conflicts, false).unwrap_err();
        assert_eq!((error.kind(), &*error.to_string()), (ErrorKind::InvalidInput, message));
    }
}
