# --data=public. The parallel corpora are those of the paper's Table 1, from OPUS (Tiedemann 2012),
# which does not promise stable files. The tweets are UMSAB's (Barbieri et al. 2022) and
# Sentiment140's (Go et al. 2009), and the references are NTREX-128 (Federmann et al. 2022).
source_lang: de
parallel:
  - https://object.pouta.csc.fi/OPUS-Europarl/v7/moses/de-en.txt.zip#Europarl.de-en.de,https://object.pouta.csc.fi/OPUS-Europarl/v7/moses/de-en.txt.zip#Europarl.de-en.en
  - https://object.pouta.csc.fi/OPUS-JRC-Acquis/v3.0/moses/de-en.txt.zip#JRC-Acquis.de-en.de,https://object.pouta.csc.fi/OPUS-JRC-Acquis/v3.0/moses/de-en.txt.zip#JRC-Acquis.de-en.en
  - https://object.pouta.csc.fi/OPUS-Wikipedia/v1.0/moses/de-en.txt.zip#Wikipedia.de-en.de,https://object.pouta.csc.fi/OPUS-Wikipedia/v1.0/moses/de-en.txt.zip#Wikipedia.de-en.en
  - https://object.pouta.csc.fi/OPUS-ECB/v1/moses/de-en.txt.zip#ECB.de-en.de,https://object.pouta.csc.fi/OPUS-ECB/v1/moses/de-en.txt.zip#ECB.de-en.en
  - https://object.pouta.csc.fi/OPUS-TED2013/v1.1/moses/de-en.txt.zip#TED2013.de-en.de,https://object.pouta.csc.fi/OPUS-TED2013/v1.1/moses/de-en.txt.zip#TED2013.de-en.en
  - https://object.pouta.csc.fi/OPUS-KDE4/v2/moses/de-en.txt.zip#KDE4.de-en.de,https://object.pouta.csc.fi/OPUS-KDE4/v2/moses/de-en.txt.zip#KDE4.de-en.en
  - https://object.pouta.csc.fi/OPUS-News-Commentary/v11/moses/de-en.txt.zip#News-Commentary.de-en.de,https://object.pouta.csc.fi/OPUS-News-Commentary/v11/moses/de-en.txt.zip#News-Commentary.de-en.en
references: https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.deu.txt,https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-src.eng.txt
# Sentiment140 numbers its positive tweets 4, and its training split has no neutral ones.
labels: {0: negative, 2: positive, 4: positive}
english_train:
  file: tfds://sentiment140
  label_column: polarity
english_dev: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/val_text.txt,https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/val_labels.txt
train:
  file: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/train_text.txt,https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/train_labels.txt
  limit: 772
dev: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/val_text.txt,https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/val_labels.txt
test: https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/test_text.txt,https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/test_labels.txt
checksums:
  https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.deu.txt: 259d7406a07b63e6b5b9c4a22fb76b85e2578a3fa0a4e541a50f4f7348e5c1b2
  https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-src.eng.txt: 389e8f5796c66db4f646dfad33e1ec622d74767af5ef112b42a1f2cd814df3cc
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/val_text.txt: 666d14304548270ebaa334ef0b407078992f963b1f3c4a0544ceeb4233ad8758
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/english/val_labels.txt: 2728c5af0a67fdb89dfbab4663e5df365c529bb7c513192e829771ebe16aef65
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/train_text.txt: d2dbc3acbb9a71ebe209490794ef88be232a8e0f045cf8db0b713762f14c6098
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/train_labels.txt: 1225a2d319fe4831e1dcb859a51e21c6a8a40c627f4a18c4e872554c385d23f5
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/val_text.txt: 26f75c207b0a3478f5290bb2968c36821350c6326e962bf3551f928b57bde775
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/val_labels.txt: 2728c5af0a67fdb89dfbab4663e5df365c529bb7c513192e829771ebe16aef65
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/test_text.txt: 2a02cdee0a147beebc5d401978d539055451cf0647b5592e274a8e9a0d60cf7f
  https://raw.githubusercontent.com/cardiffnlp/xlm-t/874214d64d96599eb869a033c22ec2cc57d19256/data/sentiment/german/test_labels.txt: 7977cc5b0346f7ddab596fa6655ee7d2fe9f36c77129bfc14f3307d607a91761
