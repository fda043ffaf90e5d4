from capacitas._util.dot import digraph


def test_names_stay_text():
    drawn = digraph({0: "<b>A</b>", 1: 'say "B" \\N &amp;'}, [(0, 1, "<1>")])
    assert 'label="<b>A</b>"' in drawn
    assert r'label="say \"B\" \\N &amp;amp;"' in drawn
    assert '0 -> 1 [label=" <1>"]' in drawn
