# How many times each stage reads each corpus. The first prefix that fits a corpus's name counts; with none, it is left out.
teacher: {rest14: 3, lap14: 3, rest16: 1, mams-acsa: 0, mams: 1.5, twitter: 1, dmaste: 0.6, m-absa: 1}
student: {rest14: 3, lap14: 3, mams-acsa: 1, mams: 2, twitter: 1.5, dmaste: 1, written: 0, "": 2}
distilled: {rest14: 7, lap14: 7, mams-acsa: 1, mams: 2.5, ewt: 2.2, twitter: 2, dmaste: 2.5, "": 3}
broadened_teacher: {written: 1, lap14: 1, rest14: 0.7, mams-acsa: 0, mams: 0.2, twitter: 0.15, dmaste: 0.05}
broadened: {written: 2.5, lap14: 5, rest14: 4, mams-acsa: 0.6, mams: 1.5, ewt-reviews: 2, ewt: 1, twitter: 1.6, dmaste-electronics: 2.5, dmaste: 1, "": 1.3}
