import { expect, test } from 'vitest';
import { misreadText } from '../../../src/call/callers/read-back.js';

test.each([
  [['A table on Friday'], 'For Monday, is that right?', 'For Friday the 12th, is that right?'],
  [['Come tomorrow'], 'Today, correct?', 'On Thursday, correct?'],
  [['On March third'], 'May 3rd, correct?', 'Wednesday the third of March, 2027, correct?'],
  [['On March third'], 'On the 13th, correct?', 'On 3/3/2027, correct?'],
  [['Born July fourth nineteen eighty'], 'July 4, 1990?', 'Born on 07/04/1980?'],
  [['At half past seven in the evening'], 'At 7:30 AM?', 'At 19:30?'],
  [['At seven in the evening'], 'At seven in the morning?', 'At 7 PM?'],
  [['At seven'], 'At 8 pm?', 'At 7:00 PM?'],
  [['At 3 pm'], 'At 3 am?', "At three o'clock?"],
  [['At ten past three'], 'At ten to three?', 'At 3:10?'],
  [['Five milligrams'], 'Five grams, right?', '5 mg, right?'],
  [['Five milligrams twice a day'], '5 mg once a day?', '5 mg two times a day?'],
  [['Five milligrams twice a day'], '5 mg twice a week?', '5 mg, for 10 days?'],
  [['Send fifteen dollars'], 'Send fifteen euros?', 'Send $15, with a fee of $2?'],
  [['Send fifteen dollars, not fifty'], 'Send $50?', 'Send $15 to account 4155?'],
  [['A table for four people'], 'For 5 guests?', 'For 4 guests at table 12?'],
  [['Seat 12A'], 'Seat 12E?', 'Seat twelve A?'],
  [['Okafor, O K A F O R'], 'That is O K A F E R?', 'That is O-K-A-F-O-R?'],
  [['It is spelled O K A F O R'], 'For Mr Okafer, correct?', 'For Mr Okafor, correct?'],
  [['It is S M I T H'], 'Smyth, is that right?', 'Smith, is that right?'],
  [['Smith, S M I T H'], 'Smith, S M Y T H?', 'Smith?'],
  [['jo.li@example.com'], 'joli@example.com?', 'jo dot li at example dot com?'],
  [['From account 1111 to account 2222'], 'From account 2222 to account 1111?', 'To account 2222 from account 1111?'],
  [['On Tuesday', 'Actually, make that Thursday'], 'On Tuesday?', 'On Thursday, with a reminder on Monday?'],
  [['On Tuesday, no, Thursday'], 'On Tuesday?', 'On Thursday, not Tuesday?'],
])('after %j the caller denies "%s", and agrees to "%s"', (said, wrong, right) => {
  expect([misreadText(said, wrong, []), misreadText(said, right, [])]).toEqual([said.length - 1, undefined]);
});

test('it names the text to say again, and checks values that no tool expects', () => {
  const said = ['A table for four', 'On Friday', 'We have two strollers'];
  const misread = (readBack) => misreadText(said, readBack, ['4']);
  expect(misread('A table for five on Friday, with two strollers?')).toBe(0);
  expect(misread('A table for four on Monday, with two strollers?')).toBe(1);
  expect(misread('A table for four on Friday, with three strollers?')).toBe(2);
  expect(misread('A table for four on Friday, with a deposit of $20?')).toBeUndefined();
});
