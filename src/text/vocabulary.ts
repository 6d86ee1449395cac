// The words of each language that CLDR does not list. Where one of a kind must be written, it is the first.

export type WordKind =
  | 'yes'
  | 'no'
  /** Negations other than "no". */
  | 'negation'
  /** Prefixes that turn a word into its opposite. */
  | 'un'
  /** Words that may be "one", or only an article. */
  | 'article'
  | 'and'
  | 'of'
  | 'per'
  /** Between the ends of a range. */
  | 'to'
  | 'minus'
  /** The decimal point. */
  | 'point'
  | 'dozen'
  | 'frequency'
  /** Before a unit or a day: "every week", "next Friday". */
  | 'every'
  | 'dayPart'
  /** Between minutes and their hour. */
  | 'past'
  | 'before'
  /** After these, digits name something and count nothing. */
  | 'label'
  | 'ordinalEnding'
  /** Words that no number counts. */
  | 'grammar'
  /** The marks of an address: . @ - _ / : + */
  | 'marks';

export interface Vocabulary extends Record<WordKind, string> {
  /** What tells the half of the day after an hour, with `|` between the phrases. */
  readonly halves: Readonly<Record<'am' | 'pm', string>>;
  /** Denominators that are not made from an ordinal. */
  readonly fractions: Readonly<Record<number, string>>;
  /** More spellings of units, by CLDR's id or the currency's. A hyphen stands for a space. */
  readonly units: Readonly<Record<string, string>>;
  /** Number words that CLDR lacks, with the words that it has for them. */
  readonly numbers: Readonly<Record<string, string>>;
  /** Numbers are written as one word: "dreihundertfünf", "doscientos". */
  readonly compoundsNumbers?: boolean;
  /** "Half four" is 3:30. */
  readonly halvesTheComingHour?: boolean;
}

export const VOCABULARIES: Readonly<Record<string, Vocabulary>> = {
  en: {
    yes: 'yes yeah yep yup yea',
    no: 'no nope nah',
    negation: 'not never none nothing nobody nowhere neither nor without non hardly barely',
    un: 'un in im il ir dis non de',
    article: 'a an',
    and: 'and',
    of: 'of',
    per: 'per',
    to: 'to through thru',
    minus: 'minus negative',
    point: 'point',
    dozen: 'dozen',
    frequency:
      'once twice thrice hourly daily nightly weekly biweekly fortnightly monthly quarterly yearly annually always double triple',
    every: 'every each per next last other',
    dayPart: 'morning afternoon evening night tonight noon midday midnight weekend',
    past: 'past after',
    before: 'to till til before',
    label:
      'number account code pin id card phone mobile extension order reference confirmation booking ticket invoice policy zip postcode serial ending room flight apartment suite ssn',
    ordinalEnding: 'st nd rd th',
    grammar: `a an the this that these those my your his her its our their i you he she it we they me him us them there here
      and or but so if then than as because when while where which who what how why of to in on at by for from with into onto
      about over under up down out off past after before between until till through per via is are was were am be been being
      do does did has have had will would can could shall should may might must please thanks thank okay oh well right now
      again too also only just instead each both all any some more less ago away left or something exactly actually sorry
      goodbye bye sharp plus minus dot dash slash`,
    marks: 'dot at dash underscore slash colon plus',
    halves: {
      am: 'in the morning|this morning|midnight',
      pm: 'in the afternoon|this afternoon|in the evening|this evening|at night|tonight|noon',
    },
    fractions: { 2: 'half halves', 4: 'quarter quarters' },
    units: {
      dollars: 'dollars dollar bucks buck united-states-dollars united-states-dollar',
      pounds: 'pounds pound quid sterling pounds-sterling',
      rupees: 'rupees rupee',
      yen: 'yen',
      yuan: 'yuan',
      won: 'won',
      francs: 'francs franc',
      pesos: 'pesos peso',
      cents: 'cents cent',
      pence: 'pence penny pennies',
      paise: 'paise paisa',
      am: 'am',
      pm: 'pm',
      "o'clock": "o'clock",
      'mass-kilogram': 'kilos kilo',
      'mass-microgram': 'mcg ug',
      'volume-cubic-centimeter': 'cc',
      'temperature-celsius': 'celsius centigrade degrees-centigrade degrees-c',
      'temperature-fahrenheit': 'fahrenheit degrees-f',
      'area-square-meter': 'sq-m',
    },
    numbers: { nought: 'zero', naught: 'zero', lakhs: 'lakh', crores: 'crore' },
  },
  es: {
    yes: 'sí',
    no: 'no',
    negation: 'nunca jamás jamas nada nadie ni ningún ningun ninguno ninguna tampoco sin',
    un: 'in im ir des',
    article: 'un una',
    and: 'y con',
    of: 'de del',
    per: 'por',
    to: 'a hasta',
    minus: 'menos',
    point: 'coma punto',
    dozen: 'docena docenas',
    frequency: 'siempre diario diaria diariamente semanal semanalmente mensual mensualmente anual doble triple',
    every: 'cada próximo próxima',
    dayPart: 'tarde noche madrugada mediodía medianoche',
    past: '',
    before: 'para',
    label: 'número numero cuenta código codigo pin tarjeta teléfono extensión pedido referencia habitación vuelo',
    ordinalEnding: 'er ro ra do da to ta',
    grammar: `el la los las lo un una unos unas este esta ese esa eso esto mi mis tu tus su sus yo tú él ella usted me te se le les
      nos y e o u pero si que qué como cuando donde porque de del a al en con por para desde hasta entre sobre es son era fue
      está están hay ha han más menos ya ahora también gracias cada solo`,
    marks: 'punto arroba guion guionbajo barra dospuntos más',
    halves: { am: 'de la mañana|de la madrugada', pm: 'de la tarde|de la noche' },
    fractions: { 2: 'medio media', 3: 'tercio tercios', 4: 'cuarto cuartos' },
    units: {
      dollars: 'dólares dólar',
      pounds: 'libras libra',
      pesos: 'pesos peso',
      yen: 'yenes yen',
      cents: 'céntimos céntimo centavos centavo',
      'concentr-percent': 'por-ciento',
      'mass-kilogram': 'kilos kilo',
    },
    numbers: { ciento: 'cien', millardo: 'mil millones', millardos: 'mil millones', tercer: 'tercero' },
    compoundsNumbers: true,
  },
  fr: {
    yes: 'oui ouais',
    no: 'non',
    negation: 'pas ne jamais rien aucun aucune ni sans',
    un: 'in im il ir dés dé mal',
    article: 'un une',
    and: 'et',
    of: "de d'",
    per: 'par',
    to: 'à',
    minus: 'moins',
    point: 'virgule',
    dozen: 'douzaine douzaines',
    frequency:
      'toujours quotidien quotidienne quotidiennement hebdomadaire mensuel mensuelle annuel annuelle double triple',
    every: 'chaque',
    dayPart: 'matin midi soir nuit minuit',
    past: '',
    before: '',
    label: 'numéro numero compte code pin carte téléphone poste commande référence chambre vol',
    ordinalEnding: 'e er re ère ere ème eme è nd nde',
    grammar: `le la les l' un une des ce cet cette ces c' mon ma mes ton ta tes son sa ses notre votre vos leur je j' tu il elle on nous
      vous ils elles me m' te t' se s' y en et ou mais si que qu' qui comme quand où de d' du à a au aux dans sur sous avec par
      pour vers chez entre est sont était ont plus moins déjà aussi merci chaque seulement`,
    marks: 'point arobase tiret underscore slash deuxpoints plus',
    halves: { am: 'du matin', pm: "du soir|de l' après midi" },
    fractions: { 2: 'demi demie', 3: 'tiers', 4: 'quart quarts' },
    units: {
      dollars: 'dollars dollar',
      pounds: 'livres livre',
      francs: 'francs franc',
      yen: 'yens yen',
      cents: 'centimes centime',
      'mass-kilogram': 'kilos kilo',
      'speed-kilometer-per-hour': 'kilomètres-heure',
    },
    numbers: {
      quatrevingt: 'quatrevingts',
      soixanteonze: 'soixanteetonze',
      octante: 'huitante',
      quatrevingtunieme: 'quatrevingtetunieme',
      quatrevingtonzieme: 'quatrevingtetonzieme',
      second: 'deuxieme',
    },
  },
  de: {
    yes: 'ja jawohl',
    no: 'nein nee nö',
    negation: 'nicht nichts nie niemals niemand kein keine keinen keinem keiner keines keins weder ohne nirgends',
    un: 'un in im il ir',
    article: 'ein eine einen einem einer eines',
    and: 'und',
    of: '',
    per: 'pro',
    to: 'bis',
    minus: 'minus',
    point: 'komma',
    dozen: 'dutzend',
    frequency: 'immer einmal zweimal dreimal viermal stündlich täglich wöchentlich monatlich jährlich doppelt',
    every: 'jeden jede jedes pro nächste nächsten nächstes letzte letzten letztes',
    dayPart: 'morgens vormittag vormittags mittag mittags nachmittag nachmittags abend abends nacht nachts mitternacht',
    past: 'nach',
    before: 'vor',
    label:
      'nummer konto kontonummer code pin karte telefon telefonnummer durchwahl bestellung bestellnummer zimmer flug',
    ordinalEnding: '',
    grammar: `der die das den dem des ein eine einen einem einer dieser diese dieses mein meine meinen ihr ihre ihren ich du er sie
      es wir mir mich uns sich und oder aber wenn dass weil als wie wo was von vom zu zum zur in im an am auf aus bei mit nach
      vor für über unter um bis pro ist sind war waren hat habe haben wird werden kann bitte danke schon noch auch nur jetzt`,
    marks: 'punkt at bindestrich unterstrich slash doppelpunkt plus',
    halves: { am: 'morgens|vormittags|früh', pm: 'nachmittags|abends' },
    fractions: { 2: 'halb halbe halben halber halbes', 3: 'drittel', 4: 'viertel' },
    units: {
      dollars: 'dollar',
      pounds: 'pfund',
      francs: 'franken',
      yen: 'yen',
      cents: 'cent rappen',
      "o'clock": 'uhr',
      'mass-kilogram': 'kilo',
    },
    numbers: { zwo: 'zwei', anderthalb: 'eins und halb', einhalb: 'und halb', siebente: 'siebte' },
    compoundsNumbers: true,
    halvesTheComingHour: true,
  },
  it: {
    yes: 'sì',
    no: 'no',
    negation: 'non mai niente nulla nessun nessuno nessuna né senza neanche nemmeno',
    un: 'in im il ir dis',
    article: "un una un'",
    and: 'e',
    of: "di d'",
    per: 'per',
    to: 'a',
    minus: 'meno',
    point: 'virgola',
    dozen: 'dozzina dozzine',
    frequency: 'sempre giornaliero quotidiano settimanale mensile annuale doppio triplo',
    every: 'ogni prossimo prossima',
    dayPart: 'mattina mattino pomeriggio sera stasera notte mezzogiorno mezzanotte',
    past: '',
    before: '',
    label: 'numero conto codice pin carta telefono interno ordine riferimento camera volo',
    ordinalEnding: '',
    grammar: `il lo la i gli le l' un uno una un' questo questa quello quella mio mia tuo tua suo sua io tu lui lei noi voi mi ti si
      ci vi e ed o ma se che come quando dove perché di d' del della dei delle a al alla ai alle da dal dalla in nel nella con su
      sul per tra fra è sono era ha hanno ho più meno già anche grazie ogni solo`,
    marks: 'punto chiocciola trattino underscore slash duepunti più',
    halves: { am: 'del mattino|di mattina', pm: 'del pomeriggio|di sera' },
    fractions: { 2: 'mezzo mezza', 3: 'terzo terzi', 4: 'quarto quarti', 5: 'quinto quinti', 8: 'ottavo ottavi' },
    units: {
      dollars: 'dollari dollaro',
      pounds: 'sterline sterlina',
      francs: 'franchi franco',
      yen: 'yen',
      cents: 'centesimi centesimo',
      'mass-kilogram': 'chili chilo',
    },
    numbers: { cent: 'cento' },
    compoundsNumbers: true,
  },
  pt: {
    yes: 'sim',
    no: 'não nao',
    negation: 'nunca jamais nada ninguém ninguem nem nenhum nenhuma sem',
    un: 'in im ir des',
    article: 'um uma',
    and: 'e com',
    of: 'de',
    per: 'por',
    to: 'a até',
    minus: 'menos',
    point: 'vírgula virgula',
    dozen: 'dúzia dúzias',
    frequency: 'sempre diário diária diariamente semanal semanalmente mensal mensalmente anual dobro triplo',
    every: 'cada próximo próxima',
    dayPart: 'manhã tarde noite madrugada',
    past: '',
    before: 'para pra pras pro',
    label: 'número numero conta código codigo pin cartão telefone ramal pedido referência quarto voo cpf',
    ordinalEnding: '',
    grammar: `o a os as um uma este esta esse essa isso isto meu minha seu sua eu tu ele ela você nós me te se lhe e ou mas que como
      quando onde porque de do da dos das ao à aos às em no na nos nas com por pelo pela para até entre sobre é são era foi está
      estão há tem mais menos já agora também obrigado obrigada cada só`,
    marks: 'ponto arroba hífen underline barra doispontos mais',
    halves: { am: 'da manhã|da madrugada', pm: 'da tarde|da noite' },
    fractions: { 2: 'meio meia', 3: 'terço terços', 4: 'quarto quartos' },
    units: {
      dollars: 'dólares dólar',
      pounds: 'libras libra',
      reais: 'reais real',
      yen: 'ienes iene',
      cents: 'centavos centavo cêntimos cêntimo',
      'mass-kilogram': 'quilos quilo',
    },
    numbers: { cento: 'cem', quatorze: 'catorze', cinqüenta: 'cinquenta' },
  },
  nl: {
    yes: 'ja jawel',
    no: 'nee neen',
    negation: 'niet niets niks nooit niemand geen nergens noch zonder',
    un: 'on in im il ir',
    article: 'een',
    and: 'en',
    of: '',
    per: 'per',
    to: 'tot',
    minus: 'min minus',
    point: 'komma',
    dozen: 'dozijn',
    frequency: 'altijd eenmaal tweemaal driemaal dagelijks wekelijks maandelijks jaarlijks dubbel',
    every: 'elke elk iedere ieder per volgende vorige',
    dayPart: 'ochtend ochtends middag middags avond avonds vanavond nacht nachts middernacht',
    past: 'over',
    before: 'voor',
    label: 'nummer rekening rekeningnummer code pincode kaart telefoon telefoonnummer toestel bestelling kamer vlucht',
    ordinalEnding: 'e de ste',
    grammar: `de het een deze die dit dat mijn jouw uw zijn haar ons onze ik je jij u hij zij ze we wij me mij er en of maar als dan
      omdat hoe waar wat van naar in op aan uit bij met na voor over onder om tot per is was waren heeft heb hebben wordt kan
      alstublieft alsjeblieft graag bedankt al nog ook nu`,
    marks: 'punt apenstaartje streepje underscore slash dubbelepunt plus',
    halves: { am: 's ochtends|s morgens', pm: 's middags|s avonds' },
    fractions: { 2: 'half halve', 3: 'derde', 4: 'kwart' },
    units: { dollars: 'dollar', pounds: 'pond', yen: 'yen', cents: 'cent', 'mass-kilogram': 'kilo' },
    numbers: { anderhalf: 'één en half', anderhalve: 'één en half' },
    compoundsNumbers: true,
    halvesTheComingHour: true,
  },
};
