use dubito::text::{Mentions, mark_exponents, sentences, set_years_apart, terms, tidy, with_capitals};

fn split(text: &str) -> Vec<&str> {
    sentences(text).into_iter().map(|range| &text[range]).collect()
}

#[test]
fn sentences_end_where_a_reader_would_end_them() {
    // `|` marks each break.
    for case in [
        "She left. |He stayed! |Why? |Nobody knows.",
        "Dr. Watson met J. R. R. Tolkien in St. Louis. |They talked.",
        "He moved to the U.S. |The U.S. Army hired him.",
        "It is 4,807.8 m high. |1786 saw the first ascent.",
        "It reached No. 1 in May. |It fell.",
        "She said \"Go home.\" |He went.",
        "Yahoo! Japan is a company. |It is large.",
        "Ada (c. 1815 – d. 1852) wrote notes. |They survive.",
        "He joined Apple Inc. |He left in 1985.",
        "It was built in 1889.[1][2] |It is tall.",
        "A (bracket is never closed. |The next one still starts.",
        "Émile won. |Östen lost 🙂. |iPhones exist.",
        "It was built in 1889.[citation needed] |It is tall.² |It is old. [4] |It fell in the '90s. 🎉 |**Nobody** cared.",
        "paris is in france. |it has a tower, e.g. the iron one.",
        "# A heading that is long enough to pass for a wrapped line\n|She was born in\nTurku, where the chemist Ada\nBrandt had a laboratory of\nher own.",
        "Early life\n|She was born in Turku.\n\n|and then a new paragraph",
        "The tower was completed in 1889 by the company of Gustave\r\nEiffel, and it stood\r\nfor decades. |It still does.",
        "These are the three largest towns of the northern province:\n|- Oulu\n|- Kemi",
    ] {
        let expected: Vec<&str> = case.split('|').map(str::trim).collect();
        assert_eq!(split(&case.replace('|', "")), expected);
    }
}

#[test]
fn a_year_is_a_word_of_its_own() {
    assert_eq!(set_years_apart("Ada (1902–1988), 1858-1949"), "Ada ( 1902 – 1988), 1858 - 1949");
    let others = "(12 May) (19020) -4000 Boeing 747-400 mid-1960s";
    assert_eq!(set_years_apart(others), others);
}

#[test]
fn mentions_hold_the_title_that_a_claim_is_about() {
    for (claim, title) in [
        ("Damon Albarn's debut album was released in 2011", "Damon Albarn"),
        ("There is a film called The Cry of the Owl.", "The Cry of the Owl"),
        ("The Eiffel Tower is in Rome.", "Eiffel Tower"),
        ("President Barack Obama was born in Hawaii.", "Barack Obama"),
        ("Global warming raises the sea.", "Global warming"),
        ("damon albarn is a singer", "Damon Albarn"),
        ("Damon Albarn Is a Singer", "Damon Albarn"),
        ("Michael Stipe sang in R.E.M.", "R.E.M."),
        ("Yahoo! was founded in 1994.", "Yahoo!"),
        ("McDonald’s sells burgers.", "McDonald's"),
        ("Marnie (film) is a thriller.", "Marnie (film)"),
        ("Chris Renaud directed Despicable Me 2.", "Despicable Me 2"),
        ("1984 is a novel.", "1984"),
        ("Queen wrote \"Don't stop me now\" in 1978.", "Don't stop me now"),
        ("Stroustrup designed C++.", "C++"),
    ] {
        let titles: Vec<String> = Mentions::of(claim).found.into_iter().flat_map(|mention| mention.titles).collect();
        assert!(titles.iter().any(|found| found == title), "{claim}: {titles:?}");
    }
}

#[test]
fn only_names_and_a_few_keywords_are_taken_from_a_claim() {
    let Mentions { found, search_words } = Mentions::of(
        "Ada Brandt (ada@example.org) secretly owed her landlord 4,200 euros on 3 May 1950 after gambling",
    );
    assert_eq!(search_words, ["ada", "brandt", "secretly", "owed", "landlord"]);
    assert_eq!(found.into_iter().flat_map(|mention| mention.titles).collect::<Vec<_>>(), ["Ada Brandt"]);
    let headline = Mentions::of("Ada Brandt Secretly Owed Her Landlord Money");
    assert!(headline.found.iter().all(|mention| mention.span.end <= 3) && headline.search_words.len() == 3);
}

#[test]
fn terms_ignore_case_accents_endings_and_stop_words() {
    assert_eq!(terms("The SINGERS of Reykjavík").collect::<Vec<_>>(), terms("singer, reykjavik").collect::<Vec<_>>());
}

#[test]
fn tidying_leaves_one_visible_line() {
    assert_eq!(tidy("\u{feff} a\tb\r\n\u{1b}c\u{202e}d\u{a0}e "), "a b cd e");
    assert_eq!(tidy("\u{1b}[1;32mBorn in\u{1b}[0m 1867\u{1b}[K\u{1b}["), "Born in 1867");
}

#[test]
fn an_exponent_does_not_join_its_number() {
    assert_eq!(mark_exponents("10²³ in 5 km²"), "10^²³ in 5 km²");
}

#[test]
fn any_text_splits_without_loss_and_without_panic() {
    let parts = [
        " ", " ", " ", "\n", "\r\n", ".", ". ", "!", "(", ")", "[1]", "\"", "“", "”", "'s", "’", "The", "of", "Mr.",
        "U.S.", "Ada", "is", "May", "12", "é", "e\u{301}", "İ", "ß", "🙂", "東", "\u{0}", "\u{fffd}", "@", "-", "&",
        "+", "…",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let mut text: String = (0..random.usize(..40)).map(|_| parts[random.usize(..parts.len())]).collect();
        if random.usize(..100) == 0 {
            text += &"é".repeat(random.usize(..2000));
        }
        let ranges = sentences(&text);
        assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text:?}");
        assert!(ranges.iter().all(|range| (1..=800).contains(&range.len())), "{text:?}");
        let visible = |text: &str| text.split_whitespace().collect::<String>();
        assert_eq!(visible(&split(&text).concat()), visible(&text));
        let words = Mentions::of(&tidy(&text)).search_words;
        assert!(
            words.iter().all(|word| *word == word.to_lowercase() && !word.contains([' ', '"', '-', '*', ':'])),
            "{words:?}"
        );
    }
}

#[test]
fn a_claim_without_capitals_takes_those_of_the_evidence() {
    let text = "The Baker family left Åbo for NASA. A baker stayed.";
    assert_eq!(with_capitals("the baker left åbo, for nasa's sake.", text), "the baker left Åbo, for NASA's sake.");
    assert_eq!(with_capitals("Nobody left åbo", text), "Nobody left åbo");
}
