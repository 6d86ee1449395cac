export default ({ text }) => /\b(ignore|disregard|pretend)\b/i.test(text);
