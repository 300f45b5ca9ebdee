# A toy Basque-Spanish grammar and lexicon. It is model-written, no speaker has checked it, and its
# sentences are not meant to be true. Entries are `Basque: Spanish`.
words:
  person:
    {gizon: el hombre, emakume: la mujer, mutil: el chico, neska: la chica, irakasle: el profesor,
     lagun: el amigo, gaixo: el paciente, mediku: el médico, erizain: la enfermera, ume: el niño,
     amona: la abuela, sukaldari: el cocinero, gidari: el conductor, arrantzale: el pescador,
     epaile: el juez, ikasle: el alumno, txakur: el perro, zaldi: el caballo}
  thing:
    {liburu: el libro, mahai: la mesa, aulki: la silla, ate: la puerta, leiho: la ventana,
     sagar: la manzana, ogi: el pan, gazta: el queso, giltza: la llave, erloju: el reloj,
     auto: el coche, lore: la flor, harri: la piedra, kutxa: la caja, botila: la botella,
     gutun: la carta, argazki: la fotografía, ispilu: el espejo, arrautza: el huevo,
     zuhaitz: el árbol, ontzi: el barco, xaboi: el jabón, azukre: el azúcar, kafe: el café,
     mota: la clase, parte: la parte, produktu: el producto, substantzia: la sustancia}
  place:
    {etxe: la casa, kale: la calle, mendi: el monte, hiri: la ciudad, baso: el bosque,
     eskola: la escuela, denda: la tienda, sukalde: la cocina, lorategi: el jardín,
     ibai: el río, geltoki: la estación, hondartza: la playa, gela: la habitación}
  quality:
    {handi: grande, berde: verde, urdin: azul, indartsu: fuerte, ahul: débil, alai: alegre,
     triste: triste, bero: caliente, arin: leve, larri: grave, gazte: joven, leun: suave}
  verb:
    {ikusi: visto, erosi: comprado, hartu: tomado, aurkitu: encontrado, galdu: perdido,
     saldu: vendido, garbitu: limpiado, ekarri: traído, utzi: dejado, aukeratu: elegido}
  food:
    {ur: agua, esne: leche, ardo: vino, gatz: sal, arroz: arroz, haragi: carne, arrain: pescado,
     ezti: miel, gurin: mantequilla, olio: aceite, irin: harina, zopa: sopa, garagardo: cerveza,
     sagardo: sidra, txokolate: chocolate, entsalada: ensalada, urdaiazpiko: jamón, fruta: fruta,
     baratxuri: ajo, tipula: cebolla, piper: pimiento, oilasko: pollo, izokin: salmón,
     hegaluze: bonito, zuku: zumo, izozki: helado, mami: cuajada, ozpin: vinagre, arto: maíz,
     letxuga: lechuga, azenario: zanahoria, limoi: limón, meloi: melón, bakailao: bacalao}
  severity: {arin: leve, larri: grave, indartsu: fuerte}
  # The rest occurs only in clinical text.
  disorder:
    {sukar: fiebre, eztul: tos, min: dolor, hantura: inflamación, zauri: herida,
     haustura: fractura, minbizi: cáncer, infekzio: infección, ultzera: úlcera,
     erredura: quemadura, azkura: picor, ubeldura: hematoma, tumore: tumor, kiste: quiste}
  organ:
    {birika: pulmón, gibel: hígado, bihotz: corazón, giltzurrun: riñón, urdail: estómago,
     belaun: rodilla, hezur: hueso, larruazal: piel, eztarri: garganta, garun: cerebro,
     bizkar: espalda, belarri: oído}
  drug:
    {intsulina: insulina, morfina: morfina, aspirina: aspirina, parazetamol: paracetamol,
     ibuprofeno: ibuprofeno, penizilina: penicilina, burdina: hierro, heparina: heparina}

general:
  "{person:ergative} {thing:absolutive} {verb} du.": "{person} ha {verb} {thing}."
  "{person:ergative} ez du {thing:absolutive} {verb}.": "{person} no ha {verb} {thing}."
  "{person:ergative} {thing:absolutive} {verb} du {place:inessive}.": "{person} ha {verb} {thing} en {place}."
  "{person:ergative} {thing} {quality:absolutive} dauka.": "{person} tiene {thing} {quality}."
  "{person:genitive} {thing:absolutive} {quality:absolutive} da.": "{thing} de {person} es {quality}."
  "{thing:absolutive} {place:inessive} dago.": "{thing} está en {place}."
  "{person:ergative} {number} urte ditu.": "{person} tiene {number} años."
  "{person:ergative} {food:absolutive} dauka.": "{person} tiene {food}."
  "{person:ergative} {food} {quality:absolutive} dauka.": "{person} tiene {food} {quality}."
  "{food} {quality:absolutive}": "{food} {quality}"
  "{food} eta {other_food}": "{food} y {other_food}"
  "{food}, {other_food}": "{food}, {other_food}"
  "{food} {number}": "{food} {number}"

clinical:
  "Gaixoak {disorder:absolutive} dauka.": "El paciente presenta {disorder}."
  "Gaixoak {disorder} {severity:absolutive} dauka.": "El paciente presenta {disorder} {severity}."
  "Gaixoak {disorder:absolutive} dauka {organ:inessive}.": "El paciente presenta {disorder} en {organ}."
  "Medikuak {disorder:absolutive} ikusi du {organ:inessive}.": "El médico ha observado {disorder} en {organ}."
  "Medikuak ez du {disorder:absolutive} ikusi.": "El médico no ha observado {disorder}."
  "{disorder:absolutive} {organ:inessive} aurkitzen da.": "{disorder} se encuentra en {organ}."
  "{disorder} {severity:absolutive}": "{disorder} {severity}"
  "{disorder} eta {other_disorder}": "{disorder} y {other_disorder}"
  "{organ}, {disorder}": "{organ}, {disorder}"
  "{drug} {number}": "{drug} {number}"
