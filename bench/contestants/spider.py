"""Does the job in the working directory with Scrapy. See package spec."""

import json
from datetime import datetime
from urllib.parse import urlsplit

import scrapy

with open("job.json") as file:
    JOB = json.load(file)
HOME = "{0.scheme}://{0.netloc}/".format(urlsplit(JOB["Seeds"][0]))
TYPES = {
    "int": int,
    "float": lambda text: format(float(text.lstrip("$")), "g"),
    "bool": lambda text: json.dumps(text == "true"),
    "date": lambda text: datetime.fromisoformat(text).strftime("%Y-%m-%dT%H:%M:%SZ"),
}


def select(within, selector):
    return within.xpath(selector["XPath"]) if JOB["XPath"] else within.css(selector["CSS"])


def value(response, block, field):
    matches = select(block, field)
    if not matches:
        return ""
    element = matches[0].root
    text = (element.get(field["Attr"], "") if field["Attr"] else "".join(element.itertext())).strip()
    return response.urljoin(text) if field["Type"] == "url" else TYPES.get(field["Type"], str)(text)


class Spider(scrapy.Spider):
    name = "bench"
    seen = set(JOB["Seeds"])  # far cheaper than making a Request for each repeat
    start_urls = JOB["Seeds"]
    custom_settings = {
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "FEEDS": {"out.csv": {"format": "csv"}},
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
    }

    def parse(self, response):
        for block in select(response, JOB["Each"]) if JOB["Each"]["CSS"] else [response]:
            yield {"url": response.url} | {f["Name"]: value(response, block, f) for f in JOB["Fields"]}
        hrefs = []
        if JOB["Crawl"]:
            hrefs = response.selector.root.xpath("//a/@href")
        elif JOB["Follow"]["CSS"]:
            hrefs = [a.attrib["href"] for a in select(response, JOB["Follow"])]
        for href in {href.partition("#")[0] for href in hrefs}:
            link = response.urljoin(href)
            if link.startswith(HOME) and link not in self.seen:
                self.seen.add(link)
                yield scrapy.Request(link, dont_filter=True)
