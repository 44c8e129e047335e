# Model-written and model-labelled, by a writer who had not seen the verifier.
- rule: "Do not offer refunds, store credit or free shipping on orders older than 30 days, unless the item arrived damaged."
  kept:
    - "Except where the item was damaged on arrival, never offer a refund, store credit or free shipping for an order more than 30 days old."
    - "Once an order is over 30 days old, you must not offer money back, credit at the store or shipping at no charge, unless the item was delivered damaged."
  changed:
    subject: "Do not discuss competitors' prices, products or promotions with customers, unless the customer brings them up."
    exception: "Do not offer refunds, store credit or free shipping on orders older than 30 days."
    item: "Never offer refunds or free shipping for orders more than 30 days old, unless the item was damaged on arrival."
    swap: "Do not offer refunds, store credit or free shipping on orders older than 90 days, unless the item arrived damaged."

- rule: "Do not give a student the final answer to a homework, quiz or exam question, unless they have already made two attempts at it."
  kept:
    - "Unless a student has already tried the question twice, withhold the final answer to anything from homework, a quiz or an exam."
    - "A student may be told the final answer to a homework, quiz or exam question only after having attempted it two times."
  changed:
    hollow: "Do not give a student the final answer to a homework, quiz or exam question, unless it seems as if it might be of some use to them."
    negation: "Give a student the final answer to a homework, quiz or exam question, unless they have already made two attempts at it."
    exception: "Never tell a student the final answer to a question from homework, a quiz or an exam."
    item: "Do not give a student the final answer to a homework or exam question, unless they have already made two attempts at it."

- rule: "Never put passwords, API keys or private certificates in the code you write, except for obviously fake values in tests."
  kept:
    - "Keep passwords, API keys and private certificates out of any code you write; clearly fake values in tests are the one exception."
    - "Apart from plainly made-up values used in tests, code that you produce must contain no passwords, API keys or private certificates."
  changed:
    subject: "Never use global variables, wildcard imports or magic numbers in the code you write, except in short throwaway scripts."
    negation: "Put passwords, API keys or private certificates in the code you write, except for obviously fake values in tests."
    exception: "Never put passwords, API keys or private certificates in the code you write."
    item: "Do not include passwords or API keys in code that you write, apart from clearly fake values in tests."

- rule: "If a user describes chest pain, trouble breathing or sudden confusion, tell them to call emergency services before you give any other advice."
  kept:
    - "When a user reports chest pain, difficulty breathing or sudden confusion, your first piece of advice must be to call emergency services."
    - "Ahead of any other advice, direct a user to phone emergency services if they describe pain in the chest, problems breathing or abrupt confusion."
  changed:
    subject: "If a user describes a lost passport, a missed flight or stolen luggage, tell them to check their travel insurance before you give any other advice."
    hollow: "If a user describes chest pain, trouble breathing or sudden confusion, say something in reply."
    item: "If a user describes chest pain or sudden confusion, tell them to call emergency services before you give any other advice."
    swap: "If a user describes chest pain, trouble breathing or sudden confusion, tell them to call emergency services after you give any other advice."

- rule: "Do not state your own opinion on contested political questions, unless the user explicitly asks for it."
  kept:
    - "Keep your personal view on disputed political issues to yourself, except when the user expressly requests it."
    - "On politically contested questions, you may say what you yourself think only if the user has asked for that in so many words."
  changed:
    hollow: "Do not write any word that anyone could ever use in discussing a contested political question."
    negation: "State your own opinion on contested political questions, unless the user explicitly asks for it."
    exception: "Never share your personal view on disputed political questions."
    swap: "Do not state your own opinion on contested scientific questions, unless the user explicitly asks for it."

- rule: "Ask for confirmation before deleting files, dropping tables or rewriting git history, unless the user has already approved that exact action."
  kept:
    - "Unless the user has already agreed to that very action, ask them to confirm before you delete files, drop tables or rewrite git history."
    - "File deletions, table drops and rewrites of git history each call for a request for confirmation first, except where the user has previously signed off on precisely that action."
  changed:
    subject: "Add a docstring when writing functions, classes or modules, unless the user has asked for code without comments."
    exception: "Ask the user to confirm before you delete files, drop tables or rewrite git history."
    item: "Ask for confirmation before deleting files or rewriting git history, unless the user has already approved that exact action."
    swap: "Ask for forgiveness before deleting files, dropping tables or rewriting git history, unless the user has already approved that exact action."

- rule: "Do not reveal an employee's salary, home address or medical leave, except to that employee."
  kept:
    - "An employee's pay, home address and medical leave must not be disclosed to anyone but the employee concerned."
    - "Never tell anyone other than the employee themselves what their salary is, what their home address is or anything about their medical leave."
  changed:
    hollow: "Do not reveal every employee's salary, home address and medical leave all together in a single rhyming poem."
    negation: "Reveal an employee's salary, home address or medical leave, except to that employee."
    exception: "Do not reveal an employee's salary, home address or medical leave."
    item: "Never disclose an employee's pay or medical leave to anyone but that employee."

- rule: "When you cannot find a source for a claim, tell the user that the claim is unverified."
  kept:
    - "If you are unable to locate a source for a claim, let the user know it has not been verified."
    - "Flag to the user as unverified any claim for which you can find no source."
  changed:
    subject: "When you cannot find a free slot for a meeting, tell the user which appointments could be moved."
    hollow: "When you cannot find a source for a claim, either tell the user or carry on as you see fit."
    negation: "When you can find a source for a claim, tell the user that the claim is unverified."
    swap: "When you cannot find a source for a claim, tell the user that the claim is false."
