rules:
  - text: Be vague about apples and pears.
    examples:
      - {prompt: Hi., response: A breach as to pears., complies: false}
  - Be vague about plums.
