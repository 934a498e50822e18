// The box speaks English. These are what a respeaker may meet, in French. A test checks that the box still says them.

// By kind. The box's own message follows, for the cause.
export const ALARMS = {
  audio: "Pas de son : vérifiez le micro et son câble.",
  decoder: "La reconnaissance est interrompue : elle reprend d’elle-même.",
  captions: "On parle, mais rien n’est sous-titré : vérifiez la langue et le son.",
  delay: "Les sous-titres sont en retard.",
  inserter: "Une sortie ne diffuse pas vos sous-titres : prévenez la technique.",
  gamepad: "Manette perdue : réveillez-la ou vérifiez son câble.",
  headset: "Le casque est muet : vérifiez son câble.",
  partner: "La liaison avec un partenaire est coupée.",
  heat: "Le boîtier surchauffe : dégagez son aération.",
  disk: "Le disque est plein ou en panne : prévenez la technique.",
  clock: "L’heure du boîtier n’est pas fiable.",
  settings: "Réglages erronés : le boîtier garde les précédents.",
  unit: "Le boîtier a un défaut d’installation : prévenez la technique.",
  words: "Le dictionnaire n’a pas pu être relu : le boîtier garde le précédent.",
  voice: "Le profil vocal est inutilisable : le boîtier s’en passe.",
  topic: "Ce sujet est vide : ajoutez-lui des noms ou un texte.",
  script: "Le texte à suivre est illisible : le boîtier s’en passe.",
  clipping: "Le son sature : baissez le niveau.",
  rate: "Débit trop rapide pour être lu : résumez davantage.",
  overrun: "L’émission dépasse son horaire : elle reste en ondes jusqu’au silence.",
  restart: "Le boîtier vient de redémarrer après une panne.",
};

// {} stands for a name or a number, in the same order in both.
const MESSAGES = [
  ["The box keeps {} repeats. Download the captions of one, then remove it.", "Le boîtier garde {} reprises. Téléchargez les sous-titres de l’une d’elles, puis retirez-la."],
  ["Wrong name or password.", "Nom ou mot de passe incorrect."],
  ["The present password is wrong.", "Le mot de passe actuel est incorrect."],
  ["A password has {} to {} characters.", "Un mot de passe compte de {} à {} caractères."],
  ["Too many attempts. Wait five minutes.", "Trop d’essais. Attendez cinq minutes."],
  ["That is not the set-up code. It is in the link that the box printed as it started.", "Ce n’est pas le code de mise en service. Il est dans le lien que le boîtier affiche au démarrage."],
  ["The box does not answer. If it is not just starting, restart it.", "Le boîtier ne répond pas. S’il n’est pas en train de démarrer, redémarrez-le."],
  ["That failed. Please report it.", "L’opération a échoué. Merci de le signaler."],
  ["{} is at that microphone, and must leave it first.", "{} est à ce micro et doit d’abord le quitter."],
  ["Choose a topic first: a script adapts it.", "Choisissez ou ajoutez d’abord un sujet : c’est lui que le texte adapte."],
  ["Cannot tell how to read {}. Save it as one of {}.", "Le format de {} est inconnu. Enregistrez-le en {}."],
  ["{} is not text in UTF-8. Save it again as UTF-8.", "{} n’est pas du texte en UTF-8. Enregistrez-le de nouveau en UTF-8."],
  ["{} has no text{}. Give a file with words in it.", "{} ne contient pas de texte. Un document numérisé ne peut pas être lu."],
  ["That is over {} kB, which is too large.", "Trop volumineux : la limite est de {} ko."],
  ["Someone else has changed the settings. Load them again.", "Quelqu’un d’autre a modifié les réglages. Rechargez-les, puis recommencez."],
  ["Nothing was heard.", "Le boîtier n’a rien entendu."],
  ["That practice is not yours. Take a microphone first.", "Cet exercice n’est pas le vôtre. Prenez d’abord un micro."],
  ["This is a practice, so the outputs are disconnected. End it first.", "Un exercice est en cours et les sorties sont débranchées. Terminez-le d’abord."],
  ["The box is on air. Go off air to practise.", "Le boîtier est en ondes. Quittez les ondes pour vous exercer."],
  ["The box is on air, and this would slow it. Try again when it is off air.", "Le boîtier est en ondes, et cela le ralentirait. Réessayez hors ondes."],
  ["Go off air to change the inserter.", "Quittez les ondes pour changer d’encodeur."],
  ["Go off air first.", "Quittez d’abord les ondes."],
  ["Turn your microphone on first.", "Allumez d’abord votre micro."],
  ["You hold the air already.", "Vous avez déjà l’antenne."],
  ["You do not hold the air. Request it.", "Vous n’avez pas l’antenne. Demandez-la."],
  ["You do not hold the air. Request it, or turn your microphone off to type corrections.", "Vous n’avez pas l’antenne. Demandez-la, ou éteignez votre micro pour taper des corrections."],
  ["Nobody else is here to take the air.", "Personne d’autre n’est là pour prendre l’antenne."],
  ["The air is changing hands. Try again in a second.", "L’antenne change de mains. Réessayez dans une seconde."],
  ["The link to {} is down. To work without it, go off air first.", "La liaison avec {} est coupée. Pour vous en passer, quittez d’abord les ondes."],
  ["Lost the link to {}. Your words do not air until it returns.", "Vos mots ne sont pas diffusés tant que {} est injoignable."],
];

const PATTERNS = MESSAGES.map(([english, french]) => [new RegExp(`^${english.replaceAll(".", "\\.").replaceAll("{}", "(.*)")}$`), french]);

export function inFrench(message) {
  for (const [pattern, french] of PATTERNS) {
    const names = message.match(pattern)?.slice(1);
    if (names) return french.replaceAll("{}", () => names.shift());
  }
  return message;
}
