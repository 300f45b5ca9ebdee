# The sentence models of Soto (2018), Tables 7 and 8, less the three relations that the thesis
# dropped. x is a relation's source and y its target.
is_a:
  - eu: "{x:absolutive} {y:absolutive} da."
    es: "{x} es {y}."
  - eu: "{x:absolutive} {y} mota bat da."
    es: "{x} es un tipo de {y}."
finding_site:
  - eu: "{x:absolutive} {y:inessive} gertatzen da."
    es: "{x} ocurre en {y}."
  - eu: "{x:absolutive} {y:inessive} aurkitzen da."
    es: "{x} se encuentra en {y}."
associated_morphology:
  - eu: "{x:absolutive} {y} moduan gertatzen den gaixotasuna da."
    es: "{x} es una enfermedad que ocurre en forma de {y}."
  - eu: "{x:absolutive} {y} forma hartzen duen gaixotasuna da."
    es: "{x} es una enfermedad que toma la forma de {y}."
method:
  - eu: "{x:absolutive} {y:absolutive} behar duen prozedura da."
    es: "{x} es un procedimiento que requiere de {y}."
  - eu: "{x} prozedurak {y:absolutive} suposatzen du."
    es: "El procedimiento {x} supone {y}."
procedure_site_direct:
  - eu: "{x:absolutive} {y:absolutive} zuzenean ukitzen duen prozedura da."
    es: "{x} es un procedimiento que afecta directamente a {y}."
  - eu: "{x} prozedura praktikatzean {y:absolutive} zuzenean ukitzen da."
    es: "Al practicar el procedimiento {x} se afecta directamente a {y}."
procedure_site:
  - eu: "{x:absolutive} {y:absolutive} ukitzen duen prozedura da."
    es: "{x} es un procedimiento que afecta a {y}."
  - eu: "{x} prozedura praktikatzean {y:absolutive} ukitzen da."
    es: "Al practicar el procedimiento {x} se afecta a {y}."
part_of:
  - eu: "{x:absolutive} {y:genitive} parte bat da."
    es: "{x} es una parte de {y}."
  - eu: "{x:absolutive} {y:genitive} parte da."
    es: "{x} forma parte de {y}."
interprets:
  - eu: "{x:absolutive} {y:absolutive} interpretatzen duen aurkikuntza da."
    es: "{x} es un hallazgo que interpreta {y}."
  - eu: "{x} aurkikuntzak {y:absolutive} interpretatzen du."
    es: "El hallazgo {x} interpreta {y}."
causative_agent:
  - eu: "{x:absolutive} {y:ergative} eragindako gaixotasuna da."
    es: "{x} es una enfermedad causada por {y}."
  - eu: "{x:absolutive} {y:genitive} eraginez sortutako gaixotasuna da."
    es: "{x} es una enfermedad causada por efecto de {y}."
direct_morphology:
  - eu: "{x} metodoa aplikatzean {y:absolutive} zuzenean ukitzen da."
    es: "Al aplicar el método {x} se afecta directamente a {y}."
  - eu: "{x} metodoak {y:absolutive} zuzenean ukitzen du."
    es: "El método {x} afecta directamente a {y}."
procedure_site_indirect:
  - eu: "{x:absolutive} {y:absolutive} zeharka ukitzen duen prozedura da."
    es: "{x} es un procedimiento que afecta indirectamente a {y}."
  - eu: "{x} prozedura praktikatzean {y:absolutive} zeharka ukitzen da."
    es: "Al practicar el procedimiento {x} se afecta indirectamente a {y}."
has_active_ingredient:
  - eu: "{x} produktuak {y} substantzia dauka."
    es: "El producto {x} tiene la sustancia {y}."
  - eu: "{x:absolutive} {y} substantzia daukan produktua da."
    es: "{x} es un producto que contiene la sustancia {y}."
has_interpretation:
  - eu: "{x} aurkikuntza {y} bezala interpretatzen da."
    es: "El hallazgo {x} se interpreta como {y}."
  - eu: "{x} aurkikuntzak {y} interpretazioa du."
    es: "El hallazgo {x} tiene la interpretación {y}."
temporal_context:
  - eu: "{x:absolutive} {y} kokatzen da."
    es: "{x} se sitúa {y}."
  - eu: "{x:absolutive} denboran {y} kokatzen da."
    es: "{x} se sitúa temporalmente {y}."
pathological_process:
  - eu: "{x} gaixotasunak {y:absolutive} suposatzen du."
    es: "La enfermedad {x} supone {y}."
  - eu: "{x:absolutive} {y} moduan agertzen den gaixotasuna da."
    es: "{x} es una enfermedad que aparece en forma de {y}."
has_manufactured_dose_form:
  - eu: "{x} produktua {y} bezala banatzen da."
    es: "El producto {x} se reparte como {y}."
  - eu: "{x} produktua {y} moduan banatzen da."
    es: "El producto {x} se reparte en forma de {y}."
