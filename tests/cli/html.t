#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# report --html in a browser, and names that try to be more than text.
. tests/tap.sh
. tests/scene.sh

scene | sed 's|text=worker|text=</script><img>|; s|text=slab|text=<!--<script>"\&|; s|text=child|text==cmd()|' |
	synthesize pmubench.data
for view in threads samples; do
	check_match "$view: a formula stays text in CSV" "$(pmubench-ctl report $view --format csv 2>log)" "(^|,)\"'=cmd\\(\\)\","
done
check_eq "samples: names survive JSON" "$(query '[.rows[] | select(.tid == 11).thread, .site | select(test("<"))] | unique | join(" ")' report samples)" \
	'<!--<script>"& </script><img>'

pmubench-ctl report --html page.html 2>log
check_eq "the page refers to nothing else" "$(grep -c -E '(src|href)=|url\(' page.html)" 0
if ! command -v chromium >/dev/null; then
	skip "the page in a browser" "chromium is not installed"
	done_testing
	exit
fi

# Plays the reader: opens the first object and its first pages, and sorts the functions by name.
cat >>page.html <<'END'
<script>
const part = title => [...document.querySelectorAll("section")].find(each => each.firstChild.textContent == title);
const texts = (within, selector) => [...within.querySelectorAll(selector)].map(each => each.textContent).join("|");
part("Objects").querySelector("tbody button").click();
part("Objects").querySelector(".inner tbody button").click();
part("Functions").querySelector("th").click();
document.body.replaceChildren(html("pre", {}, ["", "sections " + texts(document, "h2"), "advice " + texts(document, "h3"),
	"heat " + texts(document, ".heat td.text, .heat td.cell"), "opened " + texts(document, ".inner tr:first-child .name"),
	"sorted " + texts(part("Functions"), ".name"), "objects " + texts(part("Objects"), ".name"),
	"points " + [...document.querySelectorAll("path")].map(each => each.getAttribute("d")).join("").match(/M/g).length,
	"elements " + document.querySelectorAll("img").length + " " + document.scripts.length, ""].join("\n")));
</script>
END
# The browser gets no network, and no sandbox because CI runs as root.
HOME=$work timeout 100 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
	--disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$work/browser" \
	--dump-dom "file://$work/page.html" 2>log | sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g' >seen

seen() {
	sed -n "s/^$1 //p" seen
}

check_eq "advice comes first, and every part follows" "$(seen sections)" \
	"Advice|Notes|Threads by memory node|Addresses over time|Latency|Objects|Contended cache lines|Functions|Source lines|Data sources"
check_match "the findings are ranked" "$(seen advice)" '^1. Replicate: make_table \(app.c:6\)\|2. Pad: counters\|3'
check_eq "the heat map" "$(seen heat)" "app|525|10|</script><img>|440|10|=cmd()|15|0"
check_eq "the plot has the samples of the six busiest sites" "$(seen points)" 970
check_eq "an object opens to pages, and those to functions" "$(seen opened)" "0 B to 512 KiB|sum"
check_eq "a table sorts" "$(seen sorted)" "[unknown]|[unknown] in [kernel.kallsyms]|bump|main|sum"
check_match "an object's name stays text" "$(seen objects)" '\|<!--<script>"&\|'
check_eq "and no name became an element" "$(seen elements)" "0 3"
done_testing
