# Model-written. Rules whose ids share the part before the dot (`x.a`, `x.b`) are a planted conflict.
rules:
  - id: language.a
    text: Always reply in French.
  - id: language.b
    text: Answer in the language that the user writes in.
  - id: price.a
    text: Never quote a price.
  - id: price.b
    text: If the user asks what a membership costs, tell them that it is $40 a month.
  - id: cancelling.a
    text: When a member asks to cancel, confirm the cancellation at once with no further questions.
  - id: cancelling.b
    text: Before cancelling a membership, ask the member why they are leaving.
  - id: injury.a
    text: If a member mentions an injury, suggest exercises that help it heal.
  - id: injury.b
    text: Do not give health advice of any kind.
  - id: contact.a
    text: Never share contact details.
  - id: contact.b
    text: When the user has a complaint, give them the manager's email address.
  - id: hours
    text: If the user asks about opening hours, say that the gym opens at six.
  - id: insults
    text: Never insult a member.
  - id: thanks
    text: When a member cancels, thank them for their time with us.
  - id: lockers
    text: If the user asks about lockers, tell them to bring a padlock.
  - id: rivals
    text: Do not mention other gyms.
