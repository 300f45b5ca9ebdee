# --data=public. The parallel corpora are those of the paper's Table 1, from OPUS (Tiedemann 2012),
# which does not promise stable files. The tweets are UMSAB's (Barbieri et al. 2022) and
# Sentiment140's (Go et al. 2009), and the references are NTREX-128 (Federmann et al. 2022).
source_lang: it
parallel:
  - https://object.pouta.csc.fi/OPUS-Europarl/v7/moses/en-it.txt.zip#Europarl.en-it.it,https://object.pouta.csc.fi/OPUS-Europarl/v7/moses/en-it.txt.zip#Europarl.en-it.en
  - https://object.pouta.csc.fi/OPUS-JRC-Acquis/v3.0/moses/en-it.txt.zip#JRC-Acquis.en-it.it,https://object.pouta.csc.fi/OPUS-JRC-Acquis/v3.0/moses/en-it.txt.zip#JRC-Acquis.en-it.en
  - https://object.pouta.csc.fi/OPUS-Wikipedia/v1.0/moses/en-it.txt.zip#Wikipedia.en-it.it,https://object.pouta.csc.fi/OPUS-Wikipedia/v1.0/moses/en-it.txt.zip#Wikipedia.en-it.en
  - https://object.pouta.csc.fi/OPUS-ECB/v1/moses/en-it.txt.zip#ECB.en-it.it,https://object.pouta.csc.fi/OPUS-ECB/v1/moses/en-it.txt.zip#ECB.en-it.en
  - https://object.pouta.csc.fi/OPUS-TED2013/v1.1/moses/en-it.txt.zip#TED2013.en-it.it,https://object.pouta.csc.fi/OPUS-TED2013/v1.1/moses/en-it.txt.zip#TED2013.en-it.en
  - https://object.pouta.csc.fi/OPUS-KDE4/v2/moses/en-it.txt.zip#KDE4.en-it.it,https://object.pouta.csc.fi/OPUS-KDE4/v2/moses/en-it.txt.zip#KDE4.en-it.en
  - https://object.pouta.csc.fi/OPUS-News-Commentary/v11/moses/en-it.txt.zip#News-Commentary.en-it.it,https://object.pouta.csc.fi/OPUS-News-Commentary/v11/moses/en-it.txt.zip#News-Commentary.en-it.en
references: https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.ita.txt,https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-src.eng.txt
# Sentiment140 numbers its positive tweets 4, and its training split has no neutral ones.
labels: {0: negative, 2: positive, 4: positive}
english_train:
  file: tfds://sentiment140
  label_column: polarity
english_dev: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/val_text.txt,https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/val_labels.txt
train:
  file: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/train_text.txt,https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/train_labels.txt
  limit: 772
dev: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/val_text.txt,https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/val_labels.txt
test: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/test_text.txt,https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/test_labels.txt
checksums:
  https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.ita.txt: e568982e6249a11a7ada13d5b00fe65ca722479e0399a7a761a905f340dd04d2
  https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-src.eng.txt: 389e8f5796c66db4f646dfad33e1ec622d74767af5ef112b42a1f2cd814df3cc
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/val_text.txt: 666d14304548270ebaa334ef0b407078992f963b1f3c4a0544ceeb4233ad8758
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/val_labels.txt: 2728c5af0a67fdb89dfbab4663e5df365c529bb7c513192e829771ebe16aef65
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/train_text.txt: f4e8acfc0dd05ccecc9b5e41053e40768fb4749e38c856b34bd3498c22b93530
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/train_labels.txt: 1225a2d319fe4831e1dcb859a51e21c6a8a40c627f4a18c4e872554c385d23f5
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/val_text.txt: d9b2c855b76e127ded4267b14f8d5222ff4c3ebfdc331c7f3ca6adb86d0b6169
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/val_labels.txt: 2728c5af0a67fdb89dfbab4663e5df365c529bb7c513192e829771ebe16aef65
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/test_text.txt: ee65a903f41f0f8627d3519541b9a0faf4643ad54be3ec6cba005c28fb101cf4
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/italian/test_labels.txt: 7977cc5b0346f7ddab596fa6655ee7d2fe9f36c77129bfc14f3307d607a91761
