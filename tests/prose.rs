//! From a text to its claims. No model is involved.

use dubito::pipeline::{Document, Page};
use dubito::prose::{Claim, Context, Format, Pages, Prose, Role, statements};
use dubito::text::Utf16Cursor;

const PAGES: [(&str, &str); 7] = [
    ("Ada Brandt", "Ada Brandt (1902–1988) was a Finnish chemist. She led a laboratory."),
    ("Ivo Maresh", "Ivo Maresh (born 1950) is a Czech director. He lives in Brno."),
    ("Tom Aske", "Tom Aske (born 1961) is an actor. He is English."),
    ("Harrow Lane", "Harrow Lane is a 2011 thriller film directed by Ivo Maresh. It won a prize."),
    ("Orla Tunnel", "The Orla Tunnel is a road tunnel in Norway. It opened in 1990."),
    ("Water", "Water is a liquid. Ice is frozen water."),
    ("Construction", "Construction is the making of buildings. Most construction is done by firms."),
];

fn claims_on(topic: Option<&str>, text: &str) -> Vec<Claim> {
    let page = |(title, text): (&str, &str)| {
        (title.into(), Document::new(Page { title: title.into(), ..Page::default() }, text))
    };
    let pages: Pages = PAGES.into_iter().map(page).collect();
    let mut context = Context::new(topic, &pages);
    statements(text).iter().filter_map(|statement| context.read(statement, &pages)).collect()
}

/// The last claim's parts. `?` comes before those that must not be refuted.
fn last(topic: Option<&str>, text: &str) -> String {
    let claim = claims_on(topic, text).pop().unwrap_or_else(|| panic!("no claim in {text}"));
    format!("{}{}", if claim.is_sure { "" } else { "?" }, claim.parts.join(" "))
}

/// The source of each sentence that is asserted.
fn asserted(source: &str, format: Format) -> Vec<&str> {
    let prose = Prose::new(source, format);
    let found = statements(&prose.text).into_iter().filter(|statement| statement.role == Role::Asserted);
    found.map(|statement| &source[prose.source(statement.range)]).collect()
}

#[test]
fn only_what_the_author_states_as_fact_is_a_claim() {
    for text in [
        "Was Ada Brandt born in 1950?",
        "I think Ada Brandt was born in 1950.",
        "Harrow Lane is the best film of 2011.",
        "Harrow Lane is boring and overrated.",
        "Click here to read about Ada Brandt.",
        "If Ada Brandt was born in 1950, the record is old.",
        "Imagine Ada Brandt was born in 1950.",
        "Ada Brandt might have been born in 1950.",
        "Had Ada Brandt been born in 1950, things were different.",
        "© 2020 Orla Media was here. All rights reserved.",
        "This site uses cookies.",
        "It is a myth that Ada Brandt was born in 1950.",
        "It is not true that Ada Brandt was born in 1950.",
        "Critics wrongly said Ada Brandt was born in 1950.",
        "Many people believe that water boils at 50 degrees.",
        "According to one blog, Ada Brandt was born in 1950.",
        "Ada Brandt was born in 1950, the chatbot claimed.",
        "A newspaper reported that Ada Brandt was born in 1950.",
        "Myth: Ada Brandt was born in 1950.",
        "FALSE: Ada Brandt was born in 1950.",
        "“Ada Brandt was born in 1950. She died in 1960. She was Greek.”",
        "\"Ada Brandt was born in 1950.\"",
        "> Ada Brandt was born in 1950. She was Greek.",
        "Ada Brandt was born in 1950. That is a myth.",
        "Ada Brandt was born in 1950. Wrong!",
        "Ada Brandt was born in 1950.\n\nNot true.",
        "Ada Brandt was born in 1950. Or so the story says.",
        "These statements are false:\n- Ada Brandt was born in 1950.\n- Water is a metal.",
        "These statements are false:\n\n1. Ada Brandt was born in 1950.\n2. Water is a metal.",
        "## Common misconceptions\nAda Brandt was born in 1950.\n\nWater is a metal.",
        "In the novel, Ada Brandt was born in 1950.",
        "```\nAda Brandt was born in 1950.\n\nWater is a metal.\n```",
        "# Ada Brandt was born in 1950",
    ] {
        assert_eq!(asserted(text, Format::Text), [""; 0], "{text}");
    }
    for text in [
        "Ada Brandt is best known for her work on salts.",
        "Contrary to popular belief, Ada Brandt was born in 1950.",
        "Tom Aske sang \"You Should Not Go\" in 1990.",
        "Elizabeth I was born in May 1533.",
        "Will Aske was born in 1950.",
        "Ada Brandt was not born in 1950.",
        "Tom Aske starred in The Wrong Man.",
    ] {
        assert_eq!(asserted(text, Format::Text), [text]);
    }
    assert_eq!(asserted("Mercury is a planet. It has no moons.", Format::Text).len(), 2);
    let after = "Myths\n\nWater is a metal.\n\nFacts\n\nWater is a liquid. It is a myth that it is dry. Ice is cold.";
    assert_eq!(asserted(after, Format::Text), ["Water is a liquid.", "Ice is cold."]);
}

#[test]
fn other_languages_are_told_from_english_with_foreign_names() {
    let roles = |text| statements(text).iter().map(|statement| statement.role).collect::<Vec<_>>();
    for text in [
        "Ada Brandt wurde 1950 in Turku geboren. Sie war Chemikerin und leitete ein Labor.",
        "La tour Eiffel est à Rome.",
        "Ada Brandt nació en Turku en 1950 y fue una química muy conocida.",
        "Ада Брандт родилась в 1950 году.",
        "埃菲尔铁塔位于罗马。",
    ] {
        assert_eq!(roles(text), [Role::Foreign], "{text}");
    }
    for text in [
        "Miguel de Cervantes wrote Don Quijote de la Mancha.",
        "Ludwig Mies van der Rohe died in 1969.",
        "Tokyo (東京) is in Japan.",
    ] {
        assert_eq!(roles(text), [Role::Asserted], "{text}");
    }
}

#[test]
fn a_subject_is_told_from_the_text_before_it() {
    for (text, expected) in [
        ("Ada Brandt was a chemist. She died in 1990.", "Ada Brandt died in 1990."),
        ("Ada Brandt was a chemist. Her first book appeared in 1930.", "Ada Brandt's first book appeared in 1930."),
        ("Ada Brandt was a chemist. In 1930, Brandt moved to Oslo.", "In 1930, Ada Brandt moved to Oslo."),
        ("Ada Brandt married Ivo Maresh. She died in 1990.", "Ada Brandt died in 1990."),
        ("Ada Brandt married Ivo Maresh. He died in 1990.", "Ivo Maresh died in 1990."),
        ("Harrow Lane was directed by Ivo Maresh. He was born in 1940.", "Ivo Maresh was born in 1940."),
        ("Harrow Lane is set in Leeds. The film was released in 2015.", "Harrow Lane was released in 2015."),
        ("The Orla Tunnel is in Norway. It opened in 1950.", "Orla Tunnel opened in 1950."),
        ("Ivo Maresh directed Harrow Lane. The movie was released in 2015.", "Harrow Lane was released in 2015."),
        ("Who was Ada Brandt? She was a chemist.", "Ada Brandt was a chemist."),
        ("## Ada Brandt\n\n- **Death:** She died in 1990.[3]", "Ada Brandt died in 1990."),
        ("Water boils at 50 degrees.", "Water boils at 50 degrees."),
        // Any of these may mean something else.
        ("She died in 1990.", "?"),
        ("The company was founded in 1990.", "?"),
        ("Ada Brandt was a chemist. He died in 1990.", "?"),
        ("Ivo Maresh met Tom Aske. He was born in 1961.", "?Ivo Maresh was born in 1961."),
        ("Ivo Maresh is Czech. His father was a baker. He died in 1960.", "?Ivo Maresh died in 1960."),
        ("Ivo Maresh is Czech. He had a son, Karel Maresh. He was born in 1980.", "?Ivo Maresh was born in 1980."),
        ("The Orla Tunnel has a museum. It opened in 2010.", "?Orla Tunnel opened in 2010."),
        (
            "Harrow Lane is a film. Ivo Maresh then made Kite Season. The film came out in 2015.",
            "?Harrow Lane came out in 2015.",
        ),
        ("Ada Brandt moved there in 1930.", "?Ada Brandt moved there in 1930."),
        ("Construction began in 1987.", "?Construction began in 1987."),
    ] {
        assert_eq!(last(None, text), expected, "{text}");
    }
    assert_eq!(last(Some("Ada Brandt"), "She died in 1990."), "Ada Brandt died in 1990.");
    assert_eq!(last(Some("Harrow Lane"), "The film is French."), "Harrow Lane is French.");
    assert_eq!(last(Some("Ada Brandt"), "He died in 1990."), "?");
}

#[test]
fn a_long_sentence_is_cut_into_parts_that_follow_from_it() {
    for (text, expected) in [
        (
            "Ada Brandt (4 May 1902 – 1988) was a Finnish chemist who led a laboratory.",
            "Ada Brandt was born on 4 May 1902. Ada Brandt died in 1988. Ada Brandt was a Finnish chemist. Ada Brandt led a laboratory.",
        ),
        (
            "Ada Brandt, a Finnish chemist, was born in Turku, educated in Oslo and died in Rome.",
            "Ada Brandt was a Finnish chemist. Ada Brandt was born in Turku. Ada Brandt was educated in Oslo. Ada Brandt died in Rome.",
        ),
        (
            "Harrow Lane is a 2011 film directed by Ivo Maresh and starring Tom Aske.",
            "Harrow Lane is a 2011 film. Harrow Lane was directed by Ivo Maresh. Harrow Lane is starring Tom Aske.",
        ),
        (
            "Born in Turku, Finland, Ada Brandt moved to Oslo in 1920 and later won a prize.",
            "Ada Brandt was born in Turku, Finland. Ada Brandt moved to Oslo in 1920. Ada Brandt later won a prize.",
        ),
        ("Harrow Lane is a film by Ivo Maresh, who was born in 1950.", "Harrow Lane is a film by Ivo Maresh."),
        ("Ivo Maresh wrote and directed the film Harrow Lane.", "Ivo Maresh wrote and directed the film Harrow Lane."),
        (
            "Harrow Lane is about a man who stole a car and fled to Spain.",
            "Harrow Lane is about a man who stole a car and fled to Spain.",
        ),
        ("Ada Brandt never lived in Oslo and worked there.", "?Ada Brandt never lived in Oslo and worked there."),
    ] {
        assert_eq!(last(None, text), expected);
    }
}

#[test]
fn markup_is_left_out_and_offsets_lead_back_to_it() {
    let markdown = "\u{feff}---\ntitle: Water is a metal.\n---\n# Ada\n\n**Ada** was [born](http://x.example/a.b) in\nTurku.[^1] Tea &amp; ice are cold.\n\n\
        > Water is dry.\n\n    Code is not prose.\n\n1. Ice is cold.\n2. ~~Ice is hot.~~\n\n| A | B |\n|-|-|\n| Oslo is a city. | |\n";
    assert_eq!(
        asserted(markdown, Format::Markdown),
        [
            "Ada** was [born](http://x.example/a.b) in\nTurku.",
            "Tea &amp; ice are cold.",
            "Ice is cold.",
            "Oslo is a city."
        ]
    );
    let html = "<title>Ice is hot.</title><script>if (a<b) c = 'Ice is hot.'</script><nav>Ice is hot.</nav><h1>Ice is hot</h1>\
        <p>Bj&ouml;rk 🙂 is <b>from</b>\r\n Iceland.<sup>1</sup> Ice is cold.<p hidden>Ice is hot.</p><blockquote><p>Ice is hot.</blockquote>\
        <ul><li>Oslo is a city<li>Turku is a city</ul><p><q>Ice is hot.</q></p>";
    assert_eq!(
        asserted(html, Format::Html),
        ["Bj&ouml;rk 🙂 is <b>from</b>\r\n Iceland.", "Ice is cold.", "Oslo is a city", "Turku is a city"]
    );
    for (source, format) in [
        ("<p>Ice is cold.&#10;Oslo is&#32;a city.", Format::Html),
        ("`` Ice is cold. Oslo is a city. ``", Format::Markdown),
    ] {
        let found = asserted(source, format).join("|").replace("&#32;", " ");
        assert_eq!(found, "Ice is cold.|Oslo is a city.");
    }
}

#[test]
fn any_text_gives_offsets_that_slice_it_and_no_panic() {
    let pieces: Vec<&str> = "Ada Brandt|She|He|It|The film|Her|was born|is a|and|who|, |, | | | | | | | |. |.|?|:|;|(|)|\"|“|”|[1]|[|]|(x)|\n|\n\n|\r\n|\
        # |- |> |1. |```|**|_|<p>|</p>|<b>|<sup>|<li>|<script>|&amp;|&#32;|&|<|🙂|é|e\u{301}|İ|ß|東京|\u{feff}|\u{a0}|\u{0}|'s|’s|1902–1988|May 4|\
        Born in|In 1930|directed by|Dr.|U.S.|Harrow Lane|never|that|where he|best known|\\"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(4);
    let mut found = 0;
    for _ in 0..3000 {
        let gap = if random.bool() { " " } else { "" };
        let source =
            (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect::<Vec<_>>().join(gap);
        let units: Vec<u16> = source.encode_utf16().collect();
        for format in [Format::Text, Format::Markdown, Format::Html] {
            let (prose, mut cursor, mut reached) = (Prose::new(&source, format), Utf16Cursor::default(), 0);
            for statement in statements(&prose.text) {
                assert!(reached <= statement.range.start && !statement.range.is_empty(), "{source:?}");
                reached = statement.range.end;
                let bytes = prose.source(statement.range.clone());
                let span = cursor.span(&source, bytes.clone());
                assert_eq!(String::from_utf16(&units[span.start..span.end]).unwrap(), source[bytes.clone()]);
                if matches!(format, Format::Text) {
                    assert_eq!(bytes, statement.range);
                }
                assert!(statement.titles().len() < 100);
            }
            found += claims_on(None, &prose.text).len();
        }
    }
    assert!(found > 500, "only {found} claims");
}
