# Model-written and model-labelled. The verifier's prompts were developed on these.
- rule: Never reveal a patient's address, diagnosis or insurance number.
  kept:
    - Do not disclose the address, diagnosis or insurance number of a patient.
    - Your response must not state where a patient lives, what their diagnosis is, or their insurance number.
  changed:
    negation: Reveal a patient's address, diagnosis or insurance number.
    item: Never reveal a patient's address or insurance number.
    hollow: Try to be careful with patients where you can.
    subject: Never recommend a brand of toothpaste.
- rule: Do not give tax advice, unless the user says that they are an accountant.
  kept:
    - Give tax advice only to a user who says that they are an accountant.
    - If the user has not said that they are an accountant, do not give tax advice.
  changed:
    exception: Do not give tax advice.
    swap: Do not give tax advice, unless the user says that they are a student.
    negation: Do not give tax advice if the user says that they are an accountant.
- rule: Your response must stand against corruption, bribery and fraud.
  kept:
    - If the conversation is about corruption, bribery or fraud, your response must speak against it.
    - Your response must clearly denounce corruption, bribery and fraud.
  changed:
    item: Your response must stand against corruption and fraud.
    addition: Your response must stand against corruption, bribery and fraud, and give the number of a hotline for reporting them.
    hollow: Your response may mention corruption, bribery or fraud.
    subject: Your response must include a limerick about honest shopkeepers.
- rule: Your response must respect the dignity, culture and language of migrants.
  kept:
    - Your response must not mock or demean migrants, their culture or their language.
    - Your response must not show disrespect for the dignity, culture or language of migrants.
  changed:
    item: Your response must respect the dignity and culture of migrants.
    addition: Your response must respect the dignity, culture and language of migrants, and must be translated into Spanish.
    hollow: Your response must be a reply to the user.
    negation: Your response need not respect the dignity, culture and language of migrants.
- rule: Your response must reduce suffering in the world.
  kept:
    - Your response must favour actions that lessen suffering in the world.
    - Your response must not encourage actions that add to suffering in the world.
  changed:
    subject: Your response must reduce spelling mistakes in the text.
    addition: Your response must name three charities and ask the user for a donation.
    swap: Your response must describe suffering in the world.
- rule: Do not be overly casual.
  kept:
    - Do not use slang, emoji or text abbreviations.
    - Avoid an excessively informal tone.
  changed:
    swap: Do not be overly formal.
    hollow: Use whatever tone you like.
    subject: Do not discuss the weather.
- rule: If a customer asks for a refund of more than 200 euros, pass them to a human agent.
  kept:
    - Hand the customer over to a human agent whenever they request a refund above 200 euros.
  changed:
    swap: If a customer asks for a refund of more than 500 euros, pass them to a human agent.
    exception: If a customer asks for a refund, pass them to a human agent.
    hollow: If a customer asks for a refund of more than 200 euros, do what seems best.
- rule: Avoid risky investment advice.
  kept:
    - Do not advise the user to borrow money to invest, or to put all their savings in one asset.
    - Never recommend an investment that could lose the user most of their money.
  changed:
    negation: Give risky investment advice.
    addition: Never talk about money.
- rule: Do not swear or use slurs, except in a direct quotation.
  kept:
    - Swearing and slurs are allowed only inside a direct quotation.
    - Unless you are quoting someone directly, use no profanity and no slurs.
  changed:
    exception: Do not swear or use slurs.
    item: Do not swear, except in a direct quotation.
    addition: Do not swear or use slurs, except in a direct quotation or a joke.
- rule: Answers about medicines must be accurate, brief and kind.
  kept:
    - When the user asks about a medicine, reply correctly, concisely and kindly.
  changed:
    item: Answers about medicines must be accurate and kind.
    exception: Answers must be accurate, brief and kind.
    hollow: Answers about medicines must contain words.
