# A model-written grammar of opinions. Each entry is English, German, Italian.
frames:
  - ["the {topic} is {opinion}", "{topic} ist {opinion}", "{topic} è {opinion}"]
  - ["the {topic} was {opinion} today", "{topic} war heute {opinion}", "oggi {topic} era {opinion}"]
  - ["i find the {topic} {opinion}", "ich finde {topic} {opinion}", "trovo {topic} {opinion}"]
  - ["the {topic} in {place} is {opinion}", "{topic} in {place} ist {opinion}", "{topic} a {place} è {opinion}"]
  - ["in {place} the {topic} was {opinion}", "in {place} war {topic} {opinion}", "a {place} {topic} era {opinion}"]
topic:
  - [concert, das konzert, il concerto]
  - [food, das essen, il cibo]
  - [weather, das wetter, il tempo]
  - [book, das buch, il libro]
  - [hotel, das hotel, questo albergo]
  - [game, das spiel, il gioco]
  - [museum, das museum, il museo]
  - [breakfast, das frühstück, il caffè]
place:
  - [rome, rom, roma]
  - [milan, mailand, milano]
  - [munich, münchen, monaco]
  - [vienna, wien, vienna]
  - [zurich, zürich, zurigo]
  - [naples, neapel, napoli]
opinions:
  positive:
    - [good, gut, buono]
    - [lovely, schön, bello]
    - [great, großartig, ottimo]
    - [perfect, perfekt, perfetto]
  negative:
    - [bad, schlecht, brutto]
    - [awful, furchtbar, terribile]
    - [boring, langweilig, noioso]
    - [sad, traurig, triste]
# Found in the tweets and not in the parallel text, so that a generic translator falls short.
slang:
  positive:
    - [awesome, hammer, figo]
    - [brilliant, spitze, pazzesco]
  negative:
    - [lousy, mies, schifoso]
    - [lame, doof, moscio]
